/* Finds passwords and tokens in text, and puts asterisks in their place. */
#ifndef FLP_BASE_SECRETS_H
#define FLP_BASE_SECRETS_H

#include "base/bytes.h"

/* Masks "rtsp://user:SECRET@host", "?token=SECRET", "user-pw=SECRET", "--password SECRET" and the
 * like, in place. Text never grows by it; returns the new size. */
size_t flp_mask_secrets(char *text, size_t size);

/* The same for two C strings of metadata. Under a key such as "password" all of the value goes. */
void flp_mask_pair(char *key, char *value);

/* The same for an argument of a command, whose spaces end no value. */
void flp_mask_argument(const char *previous, char *argument);

#endif
