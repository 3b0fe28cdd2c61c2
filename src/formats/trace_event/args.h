/* The members of a JSON object, packed into bytes: for each a key, a kind and a text. */
#ifndef FLP_FORMATS_TRACE_EVENT_ARGS_H
#define FLP_FORMATS_TRACE_EVENT_ARGS_H

#include "formats/json/reader.h"

/* Longer names and values are cut, and longer arrays and objects left out. */
#define FLP_TE_MAX_TEXT_BYTES 65535
#define FLP_TE_TOO_LONG "(too long to keep)"

/* A member of an object. An array or object inside it has its JSON as its text. */
struct flp_te_arg {
    struct flp_bytes key;
    struct flp_json_value value;
};

static inline bool flp_te_next_arg(struct flp_cursor *args, struct flp_te_arg *arg)
{
    if (flp_cursor_at_end(args))
        return false;
    arg->key = flp_take_sized(args);
    arg->value.kind = (enum flp_json_kind)flp_take_varint(args);
    arg->value.text = flp_take_sized(args);
    return true;
}

/* Ends a member whose key has been put as a sized string. */
void flp_te_put_value(struct flp_buffer *args, struct flp_json_value value);

/* Cuts between characters. */
static inline struct flp_bytes flp_te_shortened(struct flp_bytes text)
{
    if (FLP_LIKELY(text.size <= FLP_TE_MAX_TEXT_BYTES))
        return text;
    text.size = FLP_TE_MAX_TEXT_BYTES;
    for (int i = 0; i < 3 && (text.data[text.size] & 0xc0) == 0x80; i++)
        text.size--;
    return text;
}

#endif
