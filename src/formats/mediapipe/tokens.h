/* The tokens of Protocol Buffers' text format. */
#ifndef FLP_FORMATS_MEDIAPIPE_TOKENS_H
#define FLP_FORMATS_MEDIAPIPE_TOKENS_H

#include "base/bytes.h"

/* Any other token is one character, which is also its kind. */
enum mp_token_kind {
    MP_TOKEN_END = -1,  /* also inside a string */
    MP_TOKEN_WORD = -2, /* a name or a number */
    MP_TOKEN_STRING = -3,
    MP_TOKEN_BROKEN_STRING = -4,
};

struct mp_tokens {
    struct flp_cursor rest;
    size_t line;
    int kind;              /* of the current token */
    struct flp_bytes text; /* the same; a string's is without its quotes */
};

/* At the first token. */
struct mp_tokens flp_mp_tokens_of(struct flp_bytes text);
void flp_mp_tokens_advance(struct mp_tokens *tokens);

/* Decimal, octal or hexadecimal. False if the word is no integer or needs more than 64 bits. */
bool flp_mp_parse_unsigned(struct flp_bytes word, uint64_t *value);

/* Appends what a string's text stands for. False if it has an escape that does not exist. */
bool flp_mp_unescape(struct flp_bytes text, struct flp_buffer *out);

#endif
