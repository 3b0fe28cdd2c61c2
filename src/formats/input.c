#include "formats/input.h"

#include <fcntl.h>
#include <unistd.h>

#define READ_BYTES ((size_t)256 << 10)

/* Appends one read's worth to `buffer`; nothing at the end of the file. */
static enum flp_status read_more(struct flp_input *in, struct flp_buffer *buffer,
                                 struct flp_error *err)
{
    if (!flp_buffer_reserve(buffer, READ_BYTES))
        return flp_fail_memory(err);
    ssize_t size;
    do
        size = read(in->fd, buffer->data + buffer->size, READ_BYTES);
    while (size < 0 && errno == EINTR);
    if (size < 0)
        return flp_fail_errno(err, "%.256s: cannot read", in->path);
    buffer->size += (size_t)size;
    return FLP_OK;
}

static enum flp_status refill_packed(struct flp_input *in, struct flp_error *err)
{
    in->packed.size = 0;
    const enum flp_status status = read_more(in, &in->packed, err);
    in->unpacking = flp_cursor_over(flp_buffer_bytes(&in->packed));
    return status;
}

static enum flp_status unpack_more(struct flp_input *in, struct flp_error *err)
{
    const size_t before = in->window.size;
    if (!flp_buffer_reserve(&in->window, READ_BYTES))
        return flp_fail_memory(err);
    while (in->window.size == before && !in->broken) {
        in->broken = !flp_decompress(in->decompressor, &in->unpacking, &in->window);
        if (in->broken || in->window.size > before || !flp_cursor_at_end(&in->unpacking))
            continue;
        const enum flp_status status = refill_packed(in, err);
        if (status != FLP_OK)
            return status;
        if (in->packed.size == 0) {
            in->broken = !flp_decompressor_is_whole(in->decompressor);
            break;
        }
    }
    return FLP_OK;
}

enum flp_status flp_input_peek(struct flp_input *in, size_t size, struct flp_bytes *out,
                               struct flp_error *err)
{
    struct flp_buffer *window = &in->window;
    while (window->size - in->position < size && !in->ended) {
        if (in->position) {
            window->size -= in->position;
            memmove(window->data, window->data + in->position, window->size);
            in->position = 0;
        }
        const size_t before = window->size;
        const enum flp_status status =
            in->decompressor ? unpack_more(in, err) : read_more(in, window, err);
        if (status != FLP_OK)
            return status;
        in->ended = window->size == before;
    }
    *out = (struct flp_bytes){ window->data + in->position,
                               FLP_MIN(size, window->size - in->position) };
    return FLP_OK;
}

enum flp_status flp_input_adopt(struct flp_input *in, int fd, const char *path,
                                struct flp_error *err)
{
    *in = (struct flp_input){ .path = path, .fd = fd };
    if (fd < 0)
        return flp_fail_errno(err, "%.256s: cannot open", path);
    struct flp_bytes start;
    enum flp_status status = flp_input_peek(in, FLP_COMPRESSION_MAGIC_BYTES, &start, err);
    if (status == FLP_OK)
        status = flp_decompressor_for(start, &in->decompressor, err);
    if (in->decompressor) {
        in->packed = in->window;
        in->unpacking = flp_cursor_over(flp_buffer_bytes(&in->packed));
        in->window = (struct flp_buffer){ 0 };
        in->ended = false;
    }
    return status;
}

enum flp_status flp_input_open(struct flp_input *in, const char *path, struct flp_error *err)
{
    if (strcmp(path, "-") == 0)
        return flp_input_adopt(in, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input", err);
    return flp_input_adopt(in, open(path, O_RDONLY | O_CLOEXEC), path, err);
}

void flp_input_close(struct flp_input *in)
{
    if (in->fd >= 0)
        close(in->fd);
    flp_decompressor_free(in->decompressor);
    flp_buffer_free(&in->window);
    flp_buffer_free(&in->packed);
    *in = (struct flp_input){ .fd = -1 };
}
