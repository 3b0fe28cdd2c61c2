#include "formats/json/reader.h"

#include "formats/json/view.h"

static FLP_ALWAYS_INLINE const uint8_t *skip_space(struct flp_json_reader *json, const uint8_t *at)
{
    at = flp_scan_space(at);
    return FLP_LIKELY(*at) ? at : flp_json_skip_space_carefully(json, at);
}

static struct flp_bytes read_string_carefully(struct flp_json_reader *json, const uint8_t *at)
{
    const uint8_t *end = flp_json_scan_carefully(json, at, flp_json_scan_string);
    if (json->status != FLP_OK)
        return (struct flp_bytes){ flp_json_nowhere, 0 };
    const struct flp_bytes text = { json->at + 1, (size_t)(end - json->at) - 2 };
    json->at = end;
    if (!flp_buffer_reserve(&json->unescaped, text.size + 1)) {
        flp_json_fail(json, FLP_ERR_MEMORY, "out of memory");
        return (struct flp_bytes){ flp_json_nowhere, 0 };
    }
    uint8_t *start = json->unescaped.data;
    return (struct flp_bytes){ start, (size_t)(flp_json_unescape(text, start) - start) };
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
        return flp_json_scan_carefully(json, at, flp_json_scan_string);
    *text = read_string_carefully(json, at);
    return json->at;
}

/* A number or a word. */
static FLP_ALWAYS_INLINE const uint8_t *pass_bare(struct flp_json_reader *json, const uint8_t *at,
                                                  struct flp_bytes *text)
{
    const uint8_t *end = flp_scan_plain_number(at);
    if (FLP_UNLIKELY(!end)) {
        end = flp_json_scan_carefully(json, at, flp_json_scan_bare);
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
        return flp_json_nowhere;
    }
    json->closers[++json->depth] = *at == '[' ? ']' : '}';
    return at + 1;
}

static FLP_ALWAYS_INLINE const uint8_t *pass_key(struct flp_json_reader *json, const uint8_t *at,
                                                 struct flp_bytes *key)
{
    at = skip_space(json, at);
    return FLP_LIKELY(*at == '"') ? pass_string(json, at, key)
                                  : flp_json_unexpected(json, at, "a key in quotes");
}

static FLP_ALWAYS_INLINE const uint8_t *pass_colon(struct flp_json_reader *json, const uint8_t *at)
{
    if (FLP_UNLIKELY(*at != ':'))
        at = skip_space(json, at);
    return FLP_LIKELY(*at == ':') ? at + 1 : flp_json_unexpected(json, at, "`:` after the key");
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
        *at = flp_json_unexpected(json, *at, closer == ']' ? "`,` or `]`" : "`,` or `}`");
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
    struct flp_json_value value = { FLP_JSON_STRING, { flp_json_nowhere, 0 } };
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
    flp_json_let_go(json);
    const uint64_t first = flp_json_offset(json);
    json->holds = limit;
    struct flp_json_value value = flp_json_read_scalar(json);
    json->holds = 0;
    const uint64_t size = flp_json_offset(json) - first;
    if (value.kind >= FLP_JSON_ARRAY && size <= limit)
        value.text = (struct flp_bytes){ json->at - size, (size_t)size };
    return value;
}

bool flp_json_enter(struct flp_json_reader *json, enum flp_json_kind kind)
{
    const enum flp_json_kind found = flp_json_read(json).kind;
    if (found != kind && found >= FLP_JSON_ARRAY)
        flp_json_leave(json);
    return found == kind;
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

const char *flp_json_kind_name(enum flp_json_kind kind)
{
    static const char *const names[] = { "nothing",  "null",     "false",    "true",
                                         "a number", "a string", "an array", "an object" };
    return names[kind];
}
