#include "formats/trace_event/args.h"

/* Copies valid JSON without the space between its tokens, or with `to` NULL only counts. */
static size_t compact(struct flp_bytes json, uint8_t *to)
{
    size_t size = 0;
    bool in_string = false, escaped = false;
    for (size_t i = 0; i < json.size; i++) {
        const uint8_t byte = json.data[i];
        in_string ^= byte == '"' && !escaped;
        escaped = byte == '\\' && !escaped;
        if (!in_string && flp_is_space(byte))
            continue;
        if (to)
            to[size] = byte;
        size++;
    }
    return size;
}

void flp_te_put_value(struct flp_buffer *args, struct flp_json_value value)
{
    flp_put_varint(args, value.kind);
    if (value.kind < FLP_JSON_ARRAY) {
        flp_put_sized(args, flp_te_shortened(value.text));
    } else if (value.text.size == 0) {
        flp_put_sized(args, flp_bytes_of(FLP_TE_TOO_LONG));
    } else if (!memchr(value.text.data, ' ', value.text.size) &&
               !memchr(value.text.data, '\n', value.text.size)) {
        flp_put_sized(args, value.text);
    } else {
        flp_put_varint(args, compact(value.text, NULL));
        if (flp_buffer_reserve(args, value.text.size))
            args->size += compact(value.text, args->data + args->size);
    }
}
