/* The binary form, checked against the schema once, so that what decodes it need not check. */
#ifndef FLP_FORMATS_MEDIAPIPE_BINARY_H
#define FLP_FORMATS_MEDIAPIPE_BINARY_H

#include "base/bytes.h"
#include "base/error.h"

/* Whether these are the first bytes of a GraphProfile. It has no magic number. */
bool flp_mp_binary_recognizes(struct flp_bytes start);

/* FLP_ERR_DAMAGED if the file is only cut short. */
enum flp_status flp_mp_binary_check(struct flp_bytes file, const char *path, struct flp_error *err);

/* A file written in Windows' text mode has a CR before every LF. This takes them out of such a
 * file, and leaves any other alone. */
void flp_mp_undo_text_mode(struct flp_buffer *file);

#endif
