#include "formats/json/view.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

const uint8_t flp_json_nowhere[FLP_INPUT_PADDING];

static const uint8_t *stop(struct flp_json_reader *json, enum flp_status status)
{
    json->stopped_at = flp_json_offset(json);
    json->status = status;
    json->at = json->end = json->start = flp_json_nowhere;
    return flp_json_nowhere;
}

uint64_t flp_json_line(const struct flp_json_reader *json)
{
    return flp_input_line(json->in, (size_t)(json->at - json->start));
}

void flp_json_fail(struct flp_json_reader *json, enum flp_status status, const char *format, ...)
{
    if (json->status != FLP_OK)
        return;
    if (json->err) {
        char cause[256], byte[32] = "";
        va_list args;
        va_start(args, format);
        vsnprintf(cause, sizeof cause, format, args);
        va_end(args);
        if (json->in->encoding == FLP_ENCODING_BYTES)
            snprintf(byte, sizeof byte, ", byte %" PRIu64, flp_json_offset(json));
        flp_error_set(json->err, "%.256s: line %" PRIu64 "%s: %s", json->in->path,
                      flp_json_line(json), byte, cause);
    }
    stop(json, status);
}

const uint8_t *flp_json_unexpected(struct flp_json_reader *json, const uint8_t *at,
                                   const char *wanted)
{
    if (json->status != FLP_OK)
        return flp_json_nowhere;
    json->at = at;
    if (at == json->end)
        flp_json_fail(json, FLP_ERR_DAMAGED, "the file is cut short: expected %s", wanted);
    else if (*at >= ' ' && *at <= '~')
        flp_json_fail(json, FLP_ERR_FORMAT, "expected %s, but found `%c`", wanted, *at);
    else
        flp_json_fail(json, FLP_ERR_FORMAT, "expected %s, but found the byte 0x%02x", wanted, *at);
    return flp_json_nowhere;
}

/* Takes a view of at least `size` bytes, if there are so many, with the reader `ahead` into it. */
static void take_view(struct flp_json_reader *json, size_t size, size_t ahead)
{
    struct flp_bytes view;
    const enum flp_status status = flp_input_peek_all(json->in, size, &view, json->err);
    if (status != FLP_OK) {
        stop(json, status);
        return;
    }
    json->start = view.data;
    json->at = view.data + FLP_MIN(ahead, view.size);
    json->end = view.data + view.size;
}

static bool is_within(struct flp_json_reader *json, const char *what, uint64_t size, size_t limit)
{
    if (size >= limit)
        flp_json_fail(json, FLP_ERR_LIMIT, "%s is longer than the limit of %zu MiB", what,
                      limit >> 20);
    return size < limit;
}

/* Reads on, keeping the bytes from `keep`, which json->at then points to. Doubling what is kept
 * makes the repeated scans of a long token linear. False if there is no more. */
static FLP_COLD bool read_on(struct flp_json_reader *json, const uint8_t *keep)
{
    if (json->status != FLP_OK)
        return false;
    json->at = keep;
    const size_t kept = (size_t)(json->end - keep);
    size_t ahead = (size_t)(keep - json->start);
    const struct flp_json_bound *bound = &json->bound;
    if (!is_within(json, "a string or number", kept, FLP_JSON_MAX_TOKEN_BYTES) ||
        (bound->what &&
         !is_within(json, bound->what, flp_json_offset(json) + kept - bound->start, bound->limit)))
        return false;
    if (json->only_peeks && ahead + kept > FLP_JSON_MAX_PEEK_BYTES) {
        stop(json, FLP_ERR_LIMIT);
        return false;
    }
    if (!json->only_peeks && ahead > json->holds) {
        flp_json_let_go(json);
        ahead = 0;
    }
    take_view(json, ahead + FLP_MIN(kept * 2 + 1, FLP_JSON_MAX_TOKEN_BYTES), ahead);
    return (size_t)(json->end - json->at) > kept;
}

const uint8_t *flp_json_skip_space_carefully(struct flp_json_reader *json, const uint8_t *at)
{
    uint64_t size = 0; /* of what had to be read on for */
    for (bool more = true; more && at == json->end;) {
        more = is_within(json, "white space", size, FLP_JSON_MAX_SPACE_BYTES) && read_on(json, at);
        at = flp_scan_space(json->at);
        size += (uint64_t)(at - json->at);
    }
    return at;
}

const uint8_t *flp_json_scan_carefully(struct flp_json_reader *json, const uint8_t *at,
                                       flp_json_scanner *scan)
{
    json->at = at;
    for (bool more = true;; more = read_on(json, json->at)) {
        const char *wanted = NULL;
        const uint8_t *end = json->status == FLP_OK ? scan(json->at, &wanted) : flp_json_nowhere;
        if (end == json->end && more)
            continue;
        /* Inside a container, a number that the input ends on may have lost digits. */
        if (!wanted && end == json->end && json->depth && scan == flp_json_scan_bare)
            wanted = "more after this value";
        return wanted ? flp_json_unexpected(json, end, wanted) : end;
    }
}

/* A search makes a reader for every bracket in a log, so the long stack is not cleared. */
static void clear(struct flp_json_reader *json, struct flp_input *in)
{
    memset(json, 0, offsetof(struct flp_json_reader, closers));
    json->closers[0] = 0;
    json->in = in;
}

void flp_json_reader_begin(struct flp_json_reader *json, struct flp_input *in,
                           struct flp_error *err)
{
    clear(json, in);
    json->err = err;
    take_view(json, 1, 0);
}

void flp_json_reader_peek(struct flp_json_reader *json, struct flp_input *in, size_t ahead)
{
    clear(json, in);
    json->only_peeks = true;
    take_view(json, ahead + 1, ahead);
}

enum flp_status flp_json_reader_end(struct flp_json_reader *json)
{
    flp_json_let_go(json);
    flp_buffer_free(&json->unescaped);
    if (json->status == FLP_ERR_MEMORY)
        flp_input_starve(json->in);
    return json->status;
}
