/* Finds passwords and tokens in text, and puts asterisks in their place. */
#ifndef FLP_BASE_SECRETS_H
#define FLP_BASE_SECRETS_H

#include "base/bytes.h"

/* Masks "rtsp://user:SECRET@host", "?token=SECRET", "user-pw=SECRET", "--password SECRET" and the
 * like, in place. Text never grows by it; returns the new size. */
size_t flp_mask_secrets(char *text, size_t size);

/* The same for two C strings of metadata. Under a key such as "password" all of the value goes. */
void flp_mask_pair(char *key, char *value);

/* What the arguments so far end in. gst-launch joins its own, and allows spaces around "=". */
enum flp_argument_lead {
    FLP_LEAD_NONE,
    FLP_LEAD_FLAG, /* --password */
    FLP_LEAD_NAME, /* user-pw */
    FLP_LEAD_SIGN, /* user-pw= */
};

/* The same for an argument of a command, whose spaces end no value. Returns the next one's lead. */
enum flp_argument_lead flp_mask_argument(enum flp_argument_lead lead, char *argument);

#endif
