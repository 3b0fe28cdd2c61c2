/* Pulls one JSON value out of an input, piece by piece, in constant memory:
 *
 *     if (flp_json_read(&json).kind == FLP_JSON_OBJECT)
 *         for (struct flp_bytes key; flp_json_next_member(&json, &key);)
 *             if (flp_is_word(key, "name"))
 *                 take_name(flp_json_read_scalar(&json));
 *             else
 *                 flp_json_skip(&json);
 *     status = flp_json_reader_end(&json);
 *
 * The first error sticks and ends every loop, so a caller checks once. It is FLP_ERR_DAMAGED if
 * the input is cut short, FLP_ERR_FORMAT if it is malformed, and FLP_ERR_LIMIT beyond the limits.
 * Everything is validated, skipped values too, with two allowances for real writers: NaN, Infinity
 * and -Infinity are numbers, and strings need not be valid UTF-8. Repeated keys are all given. */
#ifndef FLP_FORMATS_JSON_READER_H
#define FLP_FORMATS_JSON_READER_H

#include "formats/input.h"
#include "formats/json/scan.h"

#define FLP_JSON_MAX_DEPTH 4096
#define FLP_JSON_MAX_TOKEN_BYTES ((size_t)256 << 20)
#define FLP_JSON_MAX_SPACE_BYTES ((size_t)64 << 20)
#define FLP_JSON_MAX_PEEK_BYTES ((size_t)64 << 20)

enum flp_json_kind {
    FLP_JSON_NONE, /* after an error */
    FLP_JSON_NULL,
    FLP_JSON_FALSE,
    FLP_JSON_TRUE,
    FLP_JSON_NUMBER,
    FLP_JSON_STRING,
    FLP_JSON_ARRAY,
    FLP_JSON_OBJECT,
};

/* Text, a key's too, lasts until the next call to the reader. */
struct flp_json_value {
    enum flp_json_kind kind;
    struct flp_bytes text; /* a string unescaped, any other scalar as written; see decimal.h */
};

struct flp_json_reader {
    enum flp_status status;
    unsigned depth; /* how many containers are open */

    const uint8_t *at, *end; /* what is left of the view of the input; zeros follow */
    const uint8_t *start;    /* of that view, which is the input's next byte */
    bool opened;             /* nothing has been read of the innermost container */
    bool colon_due;
    struct flp_input *in;
    struct flp_error *err;
    uint64_t stopped_at;
    bool only_peeks;
    size_t holds; /* how much of what has been read is to stay in view */
    struct flp_json_bound {
        const char *what; /* NULL for none */
        uint64_t start;
        size_t limit;
    } bound;
    struct flp_buffer unescaped;
    uint8_t closers[FLP_JSON_MAX_DEPTH + 1]; /* the bracket that ends each open container */
};

/* Starts at the input's next byte. Leave the input alone until flp_json_reader_end(). */
void flp_json_reader_begin(struct flp_json_reader *json, struct flp_input *in,
                           struct flp_error *err);

/* For recognizers: starts `ahead` bytes further on, and leaves the input where it is. The input
 * then holds on to all that is read, so the reader gives up after FLP_JSON_MAX_PEEK_BYTES. */
void flp_json_reader_peek(struct flp_json_reader *json, struct flp_input *in, size_t ahead);

/* Frees the reader and gives its status. Without an error, the input is now just past what was
 * read. */
enum flp_status flp_json_reader_end(struct flp_json_reader *json);

/* The value that is due. An array or object is entered: go through it to its end, or leave it. */
static inline struct flp_json_value flp_json_read(struct flp_json_reader *json);

/* The same, but an array or object is skipped and gives only its kind. */
struct flp_json_value flp_json_read_scalar(struct flp_json_reader *json);

/* The same, but an array or object has its JSON as its text, unless that is over `limit` bytes. */
struct flp_json_value flp_json_read_whole(struct flp_json_reader *json, size_t limit);

/* Enters the value that is due if it is that kind of container, and skips it if not. */
bool flp_json_enter(struct flp_json_reader *json, enum flp_json_kind kind);

/* Skips the value that is due. */
void flp_json_skip(struct flp_json_reader *json);

/* Whether the innermost container has another value, which is then due. If not, it has been left.
 */
static inline bool flp_json_next_member(struct flp_json_reader *json, struct flp_bytes *key);
bool flp_json_next_element(struct flp_json_reader *json);

/* Skips the rest of the innermost container. No value may be due. */
void flp_json_leave(struct flp_json_reader *json);

/* The first byte of the value that is due, or of whatever follows; -1 at the end or on an error. */
int flp_json_peek_byte(struct flp_json_reader *json);

/* Steps over the byte that flp_json_peek_byte() gave, for dialects that bend the grammar. */
static inline void flp_json_skip_byte(struct flp_json_reader *json)
{
    json->at++;
}

/* The offset in the input of the next byte, or of the error. */
static inline uint64_t flp_json_offset(const struct flp_json_reader *json)
{
    return json->status == FLP_OK ? json->in->offset + (uint64_t)(json->at - json->start)
                                  : json->stopped_at;
}

/* For a value that the caller keeps whole: reading on fails `limit` bytes from here, until the
 * bound is lifted. `what` names the value for the message. */
static inline void flp_json_bound(struct flp_json_reader *json, const char *what, size_t limit)
{
    json->bound = (struct flp_json_bound){ what, flp_json_offset(json), limit };
}

static inline void flp_json_lift_bound(struct flp_json_reader *json)
{
    json->bound.what = NULL;
}

/* The line of the next byte. It takes time, so it is for messages. */
uint64_t flp_json_line(const struct flp_json_reader *json);

/* Makes the caller's own complaint the reader's error, unless it has one already:
 * "trace.json: line 3, byte 120: ...". For UTF-16 it gives only the line. */
void flp_json_fail(struct flp_json_reader *json, enum flp_status status, const char *format, ...)
    FLP_PRINTF(3, 4);

/* "an array", "a string", and so on. */
const char *flp_json_kind_name(enum flp_json_kind kind);

/* ---- The commonest cases are inline; these two take all cases ---- */

struct flp_json_value flp_json_read_any(struct flp_json_reader *json);
bool flp_json_next_any_member(struct flp_json_reader *json, struct flp_bytes *key);

static FLP_ALWAYS_INLINE struct flp_json_value flp_json_read(struct flp_json_reader *json)
{
    const uint8_t *at = flp_scan_space(json->at), *end;
    if (FLP_UNLIKELY(json->colon_due))
        return flp_json_read_any(json);
    if (*at == '"' && (end = flp_scan_plain_string(at))) {
        json->at = end;
        return (struct flp_json_value){ FLP_JSON_STRING, { at + 1, (size_t)(end - at) - 2 } };
    }
    if ((end = flp_scan_plain_number(at))) {
        json->at = end;
        return (struct flp_json_value){ FLP_JSON_NUMBER, { at, (size_t)(end - at) } };
    }
    json->at = at;
    return flp_json_read_any(json);
}

static FLP_ALWAYS_INLINE bool flp_json_next_member(struct flp_json_reader *json,
                                                   struct flp_bytes *key)
{
    const uint8_t *at = json->at;
    if (json->opened || *at++ == ',') {
        at = flp_scan_space(at);
        const uint8_t *end = FLP_LIKELY(*at == '"') ? flp_scan_short_key(at + 1) : NULL;
        if (FLP_LIKELY(end)) {
            *key = (struct flp_bytes){ at + 1, (size_t)(end - at) - 1 };
            json->at = end + 2;
            json->opened = false;
            return true;
        }
    }
    struct flp_bytes any = { 0 }; /* so that the caller's key can stay in registers */
    const bool more = flp_json_next_any_member(json, &any);
    *key = any;
    return more;
}

#endif
