/* UTF-8 and other helpers for text that came from users. */
#ifndef FLP_BASE_TEXT_H
#define FLP_BASE_TEXT_H

#include "base/bytes.h"

#define FLP_REPLACEMENT_CHARACTER 0xfffdU

/* At most `limit` bytes of `text`, which may be NULL, ending on a whole character. */
struct flp_bytes flp_text_prefix(const char *text, size_t limit);

/* Steps over one character of a C string. A malformed byte gives the replacement character. */
uint32_t flp_text_next(const char **text);

/* How many of the bytes, from the start, are well-formed UTF-8. */
size_t flp_text_valid_size(struct flp_bytes bytes);

/* Whether a character could steer a terminal or reorder the text around it. */
static inline bool flp_text_is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* A C string to free(), ending at the first zero byte; NULL for want of memory. */
char *flp_text_copy(struct flp_bytes bytes);

/* Whether `text` is what flp_text_copy() would make of `bytes`. */
bool flp_text_equals(const char *text, struct flp_bytes bytes);

/* How many edits turn one word into the other, ignoring case; SIZE_MAX for very long ones. */
size_t flp_text_distance(const char *a, const char *b);

#endif
