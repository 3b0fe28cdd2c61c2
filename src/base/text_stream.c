#include "base/text_stream.h"

static ssize_t on_write(void *written, const char *data, size_t size)
{
    flp_put_bytes(written, (struct flp_bytes){ (const uint8_t *)data, size });
    return (ssize_t)size;
}

FILE *flp_text_stream_open(struct flp_text_stream *stream)
{
    stream->written = (struct flp_buffer){ 0 };
    stream->out = fopencookie(&stream->written, "w", (cookie_io_functions_t){ .write = on_write });
    return stream->out;
}

char *flp_text_stream_close(struct flp_text_stream *stream)
{
    if (!stream->out)
        return NULL;
    putc('\0', stream->out);
    if (fclose(stream->out) != 0 || stream->written.failed)
        flp_buffer_free(&stream->written);
    return (char *)stream->written.data;
}
