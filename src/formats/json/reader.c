#include "formats/json/reader.h"

#include "formats/json/scan.h"
#include "formats/unicode.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* Zeros follow the view, and no token holds one, so the common paths never look for its end. A
 * token that stops short goes to a careful path, which reads on and scans it again. Functions
 * that pass the position along return `nothing` after an error, where every scan stops at once. */
static const uint8_t nothing[FLP_INPUT_PADDING];

static const uint8_t *stop(struct flp_json_reader *json, enum flp_status status)
{
    json->stopped_at = flp_json_offset(json);
    json->status = status;
    json->at = json->end = json->start = nothing;
    return nothing;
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

static FLP_COLD const uint8_t *unexpected(struct flp_json_reader *json, const uint8_t *at,
                                          const char *wanted)
{
    if (json->status != FLP_OK)
        return nothing;
    json->at = at;
    if (at == json->end)
        flp_json_fail(json, FLP_ERR_DAMAGED, "the file is cut short: expected %s", wanted);
    else if (*at >= ' ' && *at <= '~')
        flp_json_fail(json, FLP_ERR_FORMAT, "expected %s, but found `%c`", wanted, *at);
    else
        flp_json_fail(json, FLP_ERR_FORMAT, "expected %s, but found the byte 0x%02x", wanted, *at);
    return nothing;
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

/* Lets the input drop what has been read. */
static void let_go(struct flp_json_reader *json)
{
    if (!json->only_peeks)
        flp_input_skip(json->in, (size_t)(json->at - json->start));
    json->start = json->only_peeks ? json->start : json->at;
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
    if (kept >= FLP_JSON_MAX_TOKEN_BYTES) {
        flp_json_fail(json, FLP_ERR_LIMIT, "a string or number is longer than the limit of %zu MiB",
                      FLP_JSON_MAX_TOKEN_BYTES >> 20);
        return false;
    }
    if (json->only_peeks && ahead + kept > FLP_JSON_MAX_PEEK_BYTES) {
        stop(json, FLP_ERR_LIMIT);
        return false;
    }
    if (!json->only_peeks && ahead > json->holds) {
        let_go(json);
        ahead = 0;
    }
    take_view(json, ahead + FLP_MIN(kept * 2 + 1, FLP_JSON_MAX_TOKEN_BYTES), ahead);
    return (size_t)(json->end - json->at) > kept;
}

static FLP_COLD const uint8_t *skip_space_carefully(struct flp_json_reader *json, const uint8_t *at)
{
    for (bool more = true; more && at == json->end; at = flp_scan_space(json->at))
        more = read_on(json, at);
    return at;
}

static FLP_ALWAYS_INLINE const uint8_t *skip_space(struct flp_json_reader *json, const uint8_t *at)
{
    at = flp_scan_space(at);
    return FLP_LIKELY(*at) ? at : skip_space_carefully(json, at);
}

/* Scanners of whole tokens. Each returns where it stopped, and if the token is not whole there,
 * says in `wanted` what should have come. */
typedef const uint8_t *scanner(const uint8_t *at, const char **wanted);

static int hex_digit(uint8_t byte)
{
    const uint8_t letter = byte | 0x20;
    return flp_is_digit(byte)               ? byte - '0'
           : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10
                                            : -1;
}

/* What a backslash and this letter stand for, or 0. */
static uint8_t escaped_byte(uint8_t letter)
{
    static const uint8_t bytes[256] = { ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t' };
    return bytes[letter];
}

static const uint8_t *scan_escape(const uint8_t *at, const char **wanted)
{
    if (escaped_byte(*at))
        return at + 1;
    if (*at != 'u') {
        *wanted = "an escape after the backslash";
        return at;
    }
    const uint8_t *end = at + 5;
    for (at++; at != end && hex_digit(*at) >= 0;)
        at++;
    if (at != end)
        *wanted = "four hexadecimal digits after \\u";
    return at;
}

static const uint8_t *scan_string(const uint8_t *at, const char **wanted)
{
    for (at = flp_scan_plain_text(at + 1); *at == '\\'; at = flp_scan_plain_text(at)) {
        at = scan_escape(at + 1, wanted);
        if (*wanted)
            return at;
    }
    if (*at == '"')
        return at + 1;
    *wanted = "the rest of a string";
    return at;
}

static const uint8_t *scan_word(const uint8_t *at, const char **wanted)
{
    static const char *const words[] = { "true", "false", "null", "NaN", "Infinity" };
    for (size_t i = 0; i < FLP_COUNT(words); i++) {
        const char *rest = words[i];
        for (; *rest && *at == (uint8_t)*rest; rest++)
            at++;
        if (rest != words[i]) {
            *wanted = *rest ? words[i] : NULL;
            return at;
        }
    }
    *wanted = "a value";
    return at;
}

static const uint8_t *scan_some_digits(const uint8_t *at, const char **wanted)
{
    if (FLP_UNLIKELY(!flp_is_digit(*at)))
        *wanted = "a digit";
    return flp_scan_digits(at);
}

static const uint8_t *scan_number(const uint8_t *at, const char **wanted)
{
    if (*at == '-' && *++at == 'I')
        return scan_word(at, wanted);
    at = *at == '0' ? at + 1 : scan_some_digits(at, wanted);
    if (*at == '.' && !*wanted)
        at = scan_some_digits(at + 1, wanted);
    if (FLP_UNLIKELY((*at | 0x20) == 'e') && !*wanted)
        at = scan_some_digits(at + 1 + (at[1] == '+' || at[1] == '-'), wanted);
    return at;
}

static const uint8_t *scan_bare(const uint8_t *at, const char **wanted)
{
    return *at == '-' || flp_is_digit(*at) ? scan_number(at, wanted) : scan_word(at, wanted);
}

/* Returns the end of the token at `at`, and leaves json->at on its start, wherever that now is. */
static __attribute__((noinline)) const uint8_t *scan_carefully(struct flp_json_reader *json,
                                                               const uint8_t *at, scanner *scan)
{
    json->at = at;
    for (bool more = true;; more = read_on(json, json->at)) {
        const char *wanted = NULL;
        const uint8_t *end = json->status == FLP_OK ? scan(json->at, &wanted) : nothing;
        if (end == json->end && more)
            continue;
        /* Inside a container, a number that the input ends on may have lost digits. */
        if (!wanted && end == json->end && json->depth && scan == scan_bare)
            wanted = "more after this value";
        return wanted ? unexpected(json, end, wanted) : end;
    }
}

static uint32_t load_hex4(const uint8_t *at)
{
    uint32_t unit = 0;
    for (int i = 0; i < 4; i++)
        unit = unit << 4 | (uint32_t)hex_digit(at[i]);
    return unit;
}

/* `text` has been scanned, so its escapes are whole. No escape is shorter than its meaning. */
static struct flp_bytes unescape(struct flp_json_reader *json, struct flp_bytes text)
{
    if (!flp_buffer_reserve(&json->unescaped, text.size + 1)) {
        flp_json_fail(json, FLP_ERR_MEMORY, "out of memory");
        return (struct flp_bytes){ nothing, 0 };
    }
    uint8_t *to = json->unescaped.data;
    for (const uint8_t *at = text.data, *end = at + text.size; at != end;) {
        if (*at != '\\') {
            *to++ = *at++;
        } else if (at[1] != 'u') {
            *to++ = escaped_byte(at[1]);
            at += 2;
        } else {
            uint32_t code = load_hex4(at + 2);
            at += 6;
            if (flp_is_high_surrogate(code) && at[0] == '\\' && at[1] == 'u' &&
                flp_is_low_surrogate(load_hex4(at + 2))) {
                code = flp_join_surrogates(code, load_hex4(at + 2));
                at += 6;
            }
            to = flp_store_utf8(to, code);
        }
    }
    return (struct flp_bytes){ json->unescaped.data, (size_t)(to - json->unescaped.data) };
}

static struct flp_bytes read_string_carefully(struct flp_json_reader *json, const uint8_t *at)
{
    const uint8_t *end = scan_carefully(json, at, scan_string);
    if (json->status != FLP_OK)
        return (struct flp_bytes){ nothing, 0 };
    const struct flp_bytes text = { json->at + 1, (size_t)(end - json->at) - 2 };
    json->at = end;
    return unescape(json, text);
}

/* The pass_ functions step over a piece of JSON, and return the position after it. */

/* `text` is NULL if the string is not wanted. */
static FLP_ALWAYS_INLINE const uint8_t *pass_string(struct flp_json_reader *json, const uint8_t *at,
                                                    struct flp_bytes *text)
{
    const uint8_t *quote = flp_scan_plain_text(at + 1);
    if (FLP_LIKELY(*quote == '"')) {
        if (text)
            *text = (struct flp_bytes){ at + 1, (size_t)(quote - at) - 1 };
        return quote + 1;
    }
    if (!text)
        return scan_carefully(json, at, scan_string);
    *text = read_string_carefully(json, at);
    return json->at;
}

/* A number or a word. */
static FLP_ALWAYS_INLINE const uint8_t *pass_bare(struct flp_json_reader *json, const uint8_t *at,
                                                  struct flp_bytes *text)
{
    const uint8_t *end = flp_scan_plain_number(at);
    if (FLP_UNLIKELY(!end)) {
        end = scan_carefully(json, at, scan_bare);
        at = json->at;
    }
    *text = (struct flp_bytes){ at, (size_t)(end - at) };
    return end;
}

static FLP_ALWAYS_INLINE const uint8_t *pass_opener(struct flp_json_reader *json, const uint8_t *at)
{
    if (FLP_UNLIKELY(json->depth == FLP_JSON_MAX_DEPTH)) {
        json->at = at;
        flp_json_fail(json, FLP_ERR_LIMIT, "nested deeper than the limit of %d",
                      FLP_JSON_MAX_DEPTH);
        return nothing;
    }
    json->closers[++json->depth] = *at == '[' ? ']' : '}';
    return at + 1;
}

static FLP_ALWAYS_INLINE const uint8_t *pass_key(struct flp_json_reader *json, const uint8_t *at,
                                                 struct flp_bytes *key)
{
    at = skip_space(json, at);
    return FLP_LIKELY(*at == '"') ? pass_string(json, at, key)
                                  : unexpected(json, at, "a key in quotes");
}

static FLP_ALWAYS_INLINE const uint8_t *pass_colon(struct flp_json_reader *json, const uint8_t *at)
{
    if (FLP_UNLIKELY(*at != ':'))
        at = skip_space(json, at);
    return FLP_LIKELY(*at == ':') ? at + 1 : unexpected(json, at, "`:` after the key");
}

/* Passes what comes between the values of a container, or else its closing bracket. */
static FLP_ALWAYS_INLINE bool pass_separator(struct flp_json_reader *json, const uint8_t **at,
                                             bool opened, uint8_t closer)
{
    if (opened || **at != ',')
        *at = skip_space(json, *at);
    if (!opened && **at == ',') {
        ++*at;
        return true;
    }
    if (**at == closer) {
        ++*at;
        json->depth--;
        return false;
    }
    if (!opened)
        *at = unexpected(json, *at, closer == ']' ? "`,` or `]`" : "`,` or `}`");
    return json->status == FLP_OK;
}

/* The colon waits until now because reading on for it could move the key from under its user. */
static FLP_ALWAYS_INLINE const uint8_t *find_value(struct flp_json_reader *json)
{
    const uint8_t *at = json->colon_due ? pass_colon(json, json->at) : json->at;
    json->colon_due = false;
    return skip_space(json, at);
}

static enum flp_json_kind kind_of_bare(uint8_t first)
{
    return FLP_LIKELY(first < 'a') ? FLP_JSON_NUMBER
           : first == 't'          ? FLP_JSON_TRUE
           : first == 'f'          ? FLP_JSON_FALSE
                                   : FLP_JSON_NULL;
}

struct flp_json_value flp_json_read_any(struct flp_json_reader *json)
{
    struct flp_json_value value = { FLP_JSON_STRING, { nothing, 0 } };
    const uint8_t *at = find_value(json);
    if (*at == '"') {
        json->at = pass_string(json, at, &value.text);
    } else if (*at == '{' || *at == '[') {
        value.kind = *at == '{' ? FLP_JSON_OBJECT : FLP_JSON_ARRAY;
        json->at = pass_opener(json, at);
        json->opened = true;
    } else {
        json->at = pass_bare(json, at, &value.text);
        value.kind = kind_of_bare(*value.text.data);
    }
    if (FLP_UNLIKELY(json->status != FLP_OK))
        value.kind = FLP_JSON_NONE;
    return value;
}

bool flp_json_next_element(struct flp_json_reader *json)
{
    const bool more = pass_separator(json, &json->at, json->opened, ']');
    json->opened = false;
    return more;
}

bool flp_json_next_any_member(struct flp_json_reader *json, struct flp_bytes *key)
{
    const uint8_t *at = json->at;
    const bool more = pass_separator(json, &at, json->opened, '}');
    json->at = more ? pass_key(json, at, key) : at;
    json->opened = false;
    json->colon_due = more;
    return more && json->status == FLP_OK;
}

/* From after a member of an object, over those that follow it and hold a plain string or number. */
static FLP_ALWAYS_INLINE const uint8_t *pass_plain_members(const uint8_t *at)
{
    while (*at == ',') {
        const uint8_t *next = flp_scan_space(at + 1);
        if (*next != '"' || !(next = flp_scan_key(next + 1)))
            break;
        next = flp_scan_space(next + 2);
        next = *next == '"' ? flp_scan_plain_string(next) : flp_scan_plain_number(next);
        if (!next)
            break;
        at = next;
    }
    return at;
}

void flp_json_leave(struct flp_json_reader *json)
{
    const uint8_t *at = json->at;
    bool opened = json->opened;
    for (const unsigned depth = json->depth; json->depth >= depth && json->status == FLP_OK;) {
        const uint8_t closer = json->closers[json->depth];
        if (closer == '}' && !opened)
            at = pass_plain_members(at);
        const bool more = pass_separator(json, &at, opened, closer);
        opened = false;
        if (!more)
            continue;
        if (closer == '}')
            at = pass_colon(json, pass_key(json, at, NULL));
        at = skip_space(json, at);
        opened = *at == '{' || *at == '[';
        struct flp_bytes unused;
        at = opened       ? pass_opener(json, at)
             : *at == '"' ? pass_string(json, at, NULL)
                          : pass_bare(json, at, &unused);
    }
    json->at = at;
    json->opened = false;
}

struct flp_json_value flp_json_read_scalar(struct flp_json_reader *json)
{
    struct flp_json_value value = flp_json_read(json);
    if (FLP_UNLIKELY(value.kind >= FLP_JSON_ARRAY)) {
        flp_json_leave(json);
        if (json->status != FLP_OK)
            value.kind = FLP_JSON_NONE;
    }
    return value;
}

struct flp_json_value flp_json_read_whole(struct flp_json_reader *json, size_t limit)
{
    json->at = find_value(json);
    let_go(json);
    const uint64_t first = flp_json_offset(json);
    json->holds = limit;
    struct flp_json_value value = flp_json_read_scalar(json);
    json->holds = 0;
    const uint64_t size = flp_json_offset(json) - first;
    if (value.kind >= FLP_JSON_ARRAY && size <= limit)
        value.text = (struct flp_bytes){ json->at - size, (size_t)size };
    return value;
}

void flp_json_skip(struct flp_json_reader *json)
{
    flp_json_read_scalar(json);
}

int flp_json_peek_byte(struct flp_json_reader *json)
{
    json->at = find_value(json);
    return json->at == json->end ? -1 : *json->at;
}

void flp_json_reader_begin(struct flp_json_reader *json, struct flp_input *in,
                           struct flp_error *err)
{
    *json = (struct flp_json_reader){ .in = in, .err = err };
    take_view(json, 1, 0);
}

void flp_json_reader_peek(struct flp_json_reader *json, struct flp_input *in, size_t ahead)
{
    *json = (struct flp_json_reader){ .in = in, .only_peeks = true };
    take_view(json, ahead + 1, ahead);
}

enum flp_status flp_json_reader_end(struct flp_json_reader *json)
{
    let_go(json);
    flp_buffer_free(&json->unescaped);
    return json->status;
}

const char *flp_json_kind_name(enum flp_json_kind kind)
{
    static const char *const names[] = { "nothing",  "null",     "false",    "true",
                                         "a number", "a string", "an array", "an object" };
    return names[kind];
}
