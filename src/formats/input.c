#include "formats/input.h"

#include "base/ascii.h"
#include "formats/unicode.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Few enough to stay in the cache. It is not a whole number of pages, or every read might land just
 * above its source's place in the page, where AMD's processors copy five times as slowly. */
#define READ_BYTES (((size_t)64 << 10) - 64)
#define BYTES_AFTER_JUMP 512 /* as another may follow */
#define SNIFF_BYTES 16

#define TOO_DENSE "it is packed more tightly than any trace, beyond the limit of 128 MiB in a row"
#define WINDOW_TOO_LARGE "its zstd window is larger than the limit of 128 MiB"

static void count_fetched(struct flp_input *in, uint64_t size)
{
    in->bytes_fetched += size;
    if (in->tally)
        *in->tally += size;
}

/* Appends one read's worth to `buffer`; nothing at the end of the file. */
static enum flp_status read_more(struct flp_input *in, struct flp_buffer *buffer,
                                 struct flp_error *err)
{
    if (!flp_buffer_reserve(buffer, READ_BYTES))
        return flp_fail_memory(err);
    ssize_t size;
    do
        size = read(in->fd, buffer->data + buffer->size,
                    in->has_jumped ? BYTES_AFTER_JUMP : READ_BYTES);
    while (size < 0 && errno == EINTR);
    if (size < 0)
        return flp_fail_errno(err, "%.256s: cannot read", in->path);
    buffer->size += (size_t)size;
    in->has_jumped = false;
    count_fetched(in, (uint64_t)size);
    return FLP_OK;
}

static enum flp_status refill_packed(struct flp_input *in, struct flp_error *err)
{
    in->packed.size = 0;
    const enum flp_status status = read_more(in, &in->packed, err);
    in->unpacking = flp_cursor_over(flp_buffer_bytes(&in->packed));
    return status;
}

enum flp_status flp_input_check_limits(const struct flp_input *in, struct flp_error *err)
{
    if (!in->refusal)
        return FLP_OK;
    return flp_fail(err, FLP_ERR_LIMIT,
                    "%.256s: %s; if you trust it, decompress it first or into a pipe", in->path,
                    in->refusal);
}

/* What one fetch from a compressed file has taken of it. */
struct intake {
    uint64_t packed_bytes;
    bool is_last;
};

static enum flp_status unpack_step(struct flp_input *in, struct flp_buffer *buffer,
                                   struct intake *intake, struct flp_error *err)
{
    const size_t before = buffer->size;
    const uint8_t *from = in->unpacking.at;
    enum flp_status status =
        flp_buffer_reserve(buffer, READ_BYTES)
            ? flp_decompress(in->decompressor, &in->unpacking, buffer, READ_BYTES)
            : FLP_ERR_MEMORY;
    if (status == FLP_ERR_MEMORY)
        return flp_fail_memory(err);
    intake->packed_bytes += (uint64_t)(in->unpacking.at - from);
    in->broken = status == FLP_ERR_DAMAGED;
    in->refusal = status == FLP_ERR_LIMIT ? WINDOW_TOO_LARGE : NULL;
    if (status != FLP_OK || buffer->size > before || !flp_cursor_at_end(&in->unpacking))
        return FLP_OK;
    status = refill_packed(in, err);
    intake->is_last = status == FLP_OK && in->packed.size == 0;
    in->broken = intake->is_last && !flp_decompressor_is_whole(in->decompressor);
    return status;
}

/* Dense content is held back until it ends, so that no reader spends time or memory on a bomb. */
static enum flp_status unpack_more(struct flp_input *in, struct flp_buffer *buffer,
                                   struct flp_error *err)
{
    const uint64_t ratio =
        flp_decompressor_is_zstd(in->decompressor) ? FLP_DENSE_ZSTD_RATIO : FLP_DENSE_GZIP_RATIO;
    const size_t before = buffer->size;
    for (struct intake intake = { 0 }; !in->broken && !in->refusal && !intake.is_last;) {
        const enum flp_status status = unpack_step(in, buffer, &intake, err);
        const size_t size = buffer->size - before;
        if (status != FLP_OK || (size > 0 && size <= ratio * intake.packed_bytes))
            return status;
        if (size > FLP_MAX_DENSE_BYTES)
            in->refusal = TOO_DENSE;
    }
    if (in->refusal)
        buffer->size = before;
    return flp_input_check_limits(in, err);
}

static enum flp_status fetch_more(struct flp_input *in, struct flp_buffer *buffer,
                                  struct flp_error *err)
{
    return in->decompressor ? unpack_more(in, buffer, err) : read_more(in, buffer, err);
}

static void drop_front(struct flp_buffer *buffer, size_t size)
{
    buffer->size -= size;
    if (size)
        memmove(buffer->data, buffer->data + size, buffer->size);
}

/* Half a character at the very end is left out. */
static enum flp_status transcode_more(struct flp_input *in, struct flp_error *err)
{
    for (;;) {
        const size_t taken = flp_utf16_to_utf8(flp_buffer_bytes(&in->wide),
                                               in->encoding == FLP_ENCODING_UTF16_BE, &in->window);
        if (in->window.failed)
            return flp_fail_memory(err);
        drop_front(&in->wide, taken);
        const size_t before = in->wide.size;
        const enum flp_status status = taken ? FLP_OK : fetch_more(in, &in->wide, err);
        if (status != FLP_OK || in->wide.size == before)
            return status;
    }
}

static uint64_t count_lines(const uint8_t *text, size_t size)
{
    /* Blocks of a fixed size, each with a count of one byte, are what compilers vectorise. */
    enum { BLOCK = 128 };
    uint64_t lines = 0;
    size_t at = 0;
    for (; size - at >= BLOCK; at += BLOCK) {
        uint8_t in_block = 0;
        for (size_t i = 0; i < BLOCK; i++)
            in_block = (uint8_t)(in_block + (text[at + i] == '\n'));
        lines += in_block;
    }
    for (; at < size; at++)
        lines += text[at] == '\n';
    return lines;
}

uint64_t flp_input_line(const struct flp_input *in, size_t ahead)
{
    return 1 + in->lines_gone + count_lines(in->window.data, in->position + ahead);
}

static enum flp_status fill_window(struct flp_input *in, size_t size, struct flp_error *err)
{
    struct flp_buffer *window = &in->window;
    if (flp_input_is_starved(in))
        return flp_fail_memory(err);
    while (window->size - in->position < size && !in->ended) {
        if (!in->has_no_lines)
            in->lines_gone += count_lines(window->data, in->position);
        drop_front(window, in->position);
        in->position = 0;
        const size_t before = window->size;
        const enum flp_status status = in->encoding == FLP_ENCODING_BYTES
                                           ? fetch_more(in, window, err)
                                           : transcode_more(in, err);
        if (status == FLP_ERR_MEMORY)
            flp_input_starve(in);
        if (status != FLP_OK)
            return status;
        in->ended = window->size == before;
    }
    return FLP_OK;
}

enum flp_status flp_input_peek(struct flp_input *in, size_t size, struct flp_bytes *out,
                               struct flp_error *err)
{
    const enum flp_status status = fill_window(in, size, err);
    if (status != FLP_OK)
        return status;
    *out = (struct flp_bytes){ in->window.data + in->position,
                               FLP_MIN(size, in->window.size - in->position) };
    return FLP_OK;
}

enum flp_status flp_input_peek_all(struct flp_input *in, size_t size, struct flp_bytes *out,
                                   struct flp_error *err)
{
    struct flp_buffer *window = &in->window;
    const enum flp_status status = fill_window(in, size, err);
    if (status != FLP_OK)
        return status;
    if (!flp_buffer_reserve(window, FLP_INPUT_PADDING))
        return flp_fail_memory(err);
    memset(window->data + window->size, 0, FLP_INPUT_PADDING);
    *out = (struct flp_bytes){ window->data + in->position, window->size - in->position };
    return FLP_OK;
}

/* What is yet to be read of a plain file; 0 for any other input. */
static uint64_t bytes_unread(const struct flp_input *in)
{
    struct stat file;
    if (in->ended || in->decompressor || in->encoding != FLP_ENCODING_BYTES ||
        fstat(in->fd, &file) != 0 || !S_ISREG(file.st_mode))
        return 0;
    const off_t here = lseek(in->fd, 0, SEEK_CUR);
    return here < 0 || here > file.st_size ? 0 : (uint64_t)(file.st_size - here);
}

enum flp_status flp_input_peek_rest(struct flp_input *in, size_t limit, const char *what,
                                    struct flp_bytes *out, struct flp_error *err)
{
    const bool may_fit = bytes_unread(in) + (in->window.size - in->position) <= limit;
    const enum flp_status status = may_fit ? flp_input_peek_all(in, limit + 1, out, err) : FLP_OK;
    if (status == FLP_ERR_MEMORY)
        return flp_fail(err, status,
                        "%.256s: out of memory after %zu MiB of %s, which is held whole", in->path,
                        in->window.size >> 20, what);
    if (status == FLP_OK && (!may_fit || out->size > limit))
        return flp_fail(err, FLP_ERR_LIMIT, "%.256s: %s is longer than the limit of %zu MiB",
                        in->path, what, (limit + 1) >> 20);
    return status;
}

/* With nothing left in the window. Returns how far it went, which may be nowhere. */
static uint64_t seek_ahead(struct flp_input *in, uint64_t size)
{
    const uint64_t unread = bytes_unread(in), step = FLP_MIN(size, unread);
    if (unread == 0 || lseek(in->fd, (off_t)step, SEEK_CUR) < 0)
        return 0;
    in->offset += step;
    in->has_jumped = true;
    count_fetched(in, step);
    return step;
}

enum flp_status flp_input_pass(struct flp_input *in, uint64_t size, struct flp_error *err)
{
    while (size) {
        if (in->position == in->window.size)
            size -= seek_ahead(in, size);
        const enum flp_status status = fill_window(in, 1, err);
        const size_t step = FLP_MIN(size, in->window.size - in->position);
        if (status != FLP_OK || step == 0)
            return status;
        flp_input_skip(in, step);
        size -= step;
    }
    return FLP_OK;
}

/* Hands the window's bytes to a stage that comes before it. */
static struct flp_buffer take_window(struct flp_input *in)
{
    struct flp_buffer taken = in->window;
    drop_front(&taken, in->position);
    in->window = (struct flp_buffer){ 0 };
    in->position = 0;
    in->ended = false;
    return taken;
}

static enum flp_status detect_compression(struct flp_input *in, struct flp_error *err)
{
    struct flp_bytes start;
    enum flp_status status = flp_input_peek(in, FLP_COMPRESSION_MAGIC_BYTES, &start, err);
    if (status == FLP_OK)
        status = flp_decompressor_for(start, &in->decompressor, err);
    if (in->decompressor) {
        in->packed = take_window(in);
        in->unpacking = flp_cursor_over(flp_buffer_bytes(&in->packed));
    }
    return status;
}

/* Whether it is pairs of a zero and a character of ASCII text, with something to see in it. */
static bool is_wide_ascii(struct flp_bytes start, size_t zero_at)
{
    bool visible = false;
    for (size_t i = 0; i + 2 <= start.size; i += 2) {
        const uint8_t c = start.data[i + 1 - zero_at];
        if (start.data[i + zero_at] || c > '~' || (c < ' ' && c != '\n' && c != '\r' && c != '\t'))
            return false;
        visible |= c > ' ';
    }
    return visible && start.size >= 4;
}

/* The size of a first record can be one of UTF-16's marks and a small third byte. The key of a
 * protobuf field comes next, where text would have half of a character that none starts with. */
static bool starts_with_wide_mark(struct flp_bytes start, const char *mark)
{
    const bool is_record =
        start.size >= 4 && start.data[2] > 0 && start.data[2] < 0x80 &&
        (start.data[3] == 0x08 || start.data[3] == 0x0a || start.data[3] == 0x12);
    return flp_begins_with(start, mark) && !is_record;
}

static enum flp_status detect_encoding(struct flp_input *in, struct flp_error *err)
{
    struct flp_bytes start;
    const enum flp_status status = flp_input_peek(in, SNIFF_BYTES, &start, err);
    if (status != FLP_OK)
        return status;
    const bool little = starts_with_wide_mark(start, "\xff\xfe");
    const bool big = starts_with_wide_mark(start, "\xfe\xff");
    if (little || is_wide_ascii(start, 1))
        in->encoding = FLP_ENCODING_UTF16_LE;
    else if (big || is_wide_ascii(start, 0))
        in->encoding = FLP_ENCODING_UTF16_BE;
    else if (flp_begins_with(start, "\xef\xbb\xbf"))
        flp_input_skip(in, 3);
    if (little || big)
        in->position += 2;
    if (in->encoding != FLP_ENCODING_BYTES)
        in->wide = take_window(in);
    return FLP_OK;
}

enum flp_status flp_input_adopt(struct flp_input *in, int fd, const char *path,
                                struct flp_error *err)
{
    *in = (struct flp_input){ .path = path, .fd = fd };
    if (fd < 0)
        return flp_fail_errno(err, "%.256s: cannot open", path);
    const enum flp_status status = detect_compression(in, err);
    return status == FLP_OK ? detect_encoding(in, err) : status;
}

enum flp_status flp_input_open(struct flp_input *in, const char *path, struct flp_error *err)
{
    if (strcmp(path, "-") == 0)
        return flp_input_adopt(in, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input", err);
    return flp_input_adopt(in, open(path, O_RDONLY | O_CLOEXEC), path, err);
}

enum flp_status flp_input_over(struct flp_input *in, struct flp_bytes text, const char *path,
                               struct flp_error *err)
{
    *in = (struct flp_input){ .path = path, .fd = -1, .ended = true };
    flp_put_bytes(&in->window, text);
    return flp_buffer_reserve(&in->window, FLP_INPUT_PADDING) ? FLP_OK : flp_fail_memory(err);
}

void flp_input_close(struct flp_input *in)
{
    if (in->fd >= 0)
        close(in->fd);
    flp_decompressor_free(in->decompressor);
    flp_buffer_free(&in->window);
    flp_buffer_free(&in->wide);
    flp_buffer_free(&in->packed);
    *in = (struct flp_input){ .fd = -1 };
}
