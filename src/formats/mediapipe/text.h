/* The text form (.pbtxt), turned into the binary one so that a single decoder serves both. */
#ifndef FLP_FORMATS_MEDIAPIPE_TEXT_H
#define FLP_FORMATS_MEDIAPIPE_TEXT_H

#include "base/bytes.h"
#include "base/error.h"

bool flp_mp_text_recognizes(struct flp_bytes start);

/* After FLP_ERR_DAMAGED, `out` has every record and profile that was whole. */
enum flp_status flp_mp_text_to_binary(struct flp_bytes text, const char *path,
                                      struct flp_buffer *out, struct flp_error *err);

#endif
