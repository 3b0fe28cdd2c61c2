/* Exposes base/protobuf.h to be compared with protoc.
 *     protobuf_tool read     prints each field of standard input: number, wire type, value, bytes
 *     protobuf_tool write N  writes a fixed message, with N bytes of text two levels down */
#include "base/protobuf.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static int read_message(struct flp_buffer *message)
{
    while (flp_buffer_reserve(message, BUFSIZ) && !feof(stdin) && !ferror(stdin))
        message->size += fread(message->data + message->size, 1, BUFSIZ, stdin);
    struct flp_cursor cursor = flp_cursor_over(flp_buffer_bytes(message));
    struct flp_field field;
    enum flp_field_result result;
    while ((result = flp_take_field(&cursor, &field)) == FLP_FIELD_READ) {
        printf("%" PRIu32 " %" PRIu32 " %" PRIu64 " ", field.number, field.type, field.value);
        for (size_t i = 0; field.type == FLP_WIRE_BYTES && i < field.bytes.size; i++)
            printf("%02x", field.bytes.data[i]);
        putchar('\n');
    }
    return result != FLP_FIELD_NONE;
}

static int write_message(struct flp_buffer *out, size_t text_size)
{
    flp_put_varint_field(out, 1, (uint64_t)INT64_C(-2));
    flp_put_fixed64_field(out, 2, flp_real_to_bits(0.5));
    flp_put_bytes_field(out, 3, flp_bytes_of(""));
    const size_t outer = flp_begin_message(out, 4), inner = flp_begin_message(out, 4);
    const size_t text = flp_begin_message(out, 3);
    for (size_t i = 0; i < text_size; i++)
        flp_put_bytes(out, flp_bytes_of("x"));
    flp_end_message(out, text);
    flp_end_message(out, inner);
    flp_end_message(out, outer);
    flp_put_varint_field(out, (1U << 29) - 1, UINT64_MAX);
    return out->failed || fwrite(out->data, 1, out->size, stdout) != out->size;
}

int main(int argc, char **argv)
{
    struct flp_buffer buffer = { 0 };
    const int status =
        argc > 2 ? write_message(&buffer, strtoul(argv[2], NULL, 10)) : read_message(&buffer);
    flp_buffer_free(&buffer);
    return status;
}
