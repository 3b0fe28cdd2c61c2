#include "formats/trace_event/parser.h"

#include "formats/json/decimal.h"
#include "formats/search.h"
#include "formats/trace_event/detect.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_PAIR_BYTES ((size_t)4 << 20) /* twice what Linux allows a command line by default */
#define MAX_EVENT_BYTES ((size_t)128 << 20)

const struct flp_te_keys flp_te_all_keys = { .count = SIZE_MAX };

struct parser {
    struct flp_json_reader json;
    struct flp_te_listener *listener;
    struct flp_buffer args;
    uint64_t timeless, first_timeless_line; /* events that need a time and have none */
    uint64_t first_debris_line;             /* or 0 */
    struct flp_error complaint;             /* the listener's, which has yet to get its place */
};

static void check(struct parser *parser, enum flp_status status)
{
    if (FLP_UNLIKELY(status != FLP_OK))
        flp_json_fail(&parser->json, status, "%s", parser->complaint.message);
}

/* Whether all that has been read is there to be handed on. */
static bool is_sound(struct parser *parser)
{
    const struct flp_symbols *symbols = &parser->listener->symbols;
    if (FLP_UNLIKELY(symbols->failed) && symbols->entries.count == FLP_MAX_SYMBOLS)
        flp_json_fail(&parser->json, FLP_ERR_LIMIT, "more than %u names", FLP_MAX_SYMBOLS);
    if (FLP_UNLIKELY(symbols->failed || parser->args.failed))
        flp_json_fail(&parser->json, FLP_ERR_MEMORY, "out of memory");
    return parser->json.status == FLP_OK;
}

/* Appends the member whose key has just been read. */
static void read_arg(struct parser *parser, struct flp_bytes key)
{
    flp_put_sized(&parser->args, flp_te_shortened(key));
    flp_te_put_value(&parser->args, flp_json_read_whole(&parser->json, FLP_TE_MAX_TEXT_BYTES));
}

static bool is_among(const struct flp_te_keys *keys, struct flp_bytes key)
{
    if (keys == &flp_te_all_keys)
        return true;
    for (size_t i = 0; i < keys->count; i++)
        if (keys->names[i].size == key.size && memcmp(keys->names[i].data, key.data, key.size) == 0)
            return true;
    return false;
}

static void read_args(struct parser *parser, const struct flp_te_event *so_far)
{
    struct flp_json_reader *json = &parser->json;
    const struct flp_te_keys *keys = parser->listener->wants_args(parser->listener, so_far);
    if (!keys) {
        flp_json_skip(json);
        return;
    }
    if (!flp_json_enter(json, FLP_JSON_OBJECT))
        return;
    size_t missing = keys->count;
    for (struct flp_bytes key; missing && flp_json_next_member(json, &key);) {
        if (is_among(keys, key)) {
            read_arg(parser, key);
            missing--;
        } else {
            flp_json_skip(json);
        }
    }
    if (missing == 0)
        flp_json_leave(json);
}

/* The text of a field that holds one value. It is empty for null. */
static FLP_ALWAYS_INLINE struct flp_bytes read_text(struct parser *parser, const char *field)
{
    struct flp_json_value value = flp_json_read(&parser->json);
    if (FLP_UNLIKELY(value.kind >= FLP_JSON_ARRAY))
        flp_json_fail(&parser->json, FLP_ERR_FORMAT, "`%s` should be a string or a number, not %s",
                      field, flp_json_kind_name(value.kind));
    if (value.kind <= FLP_JSON_NULL)
        value.text.size = 0;
    return flp_te_shortened(value.text);
}

static FLP_ALWAYS_INLINE uint32_t read_symbol(struct parser *parser, const char *field)
{
    return flp_symbol_of(&parser->listener->symbols, read_text(parser, field));
}

/* Tools that pass a table through floating point write the id 7 as 7.0. */
static FLP_ALWAYS_INLINE struct flp_bytes without_point_zero(struct flp_bytes text)
{
    uint64_t number;
    if (FLP_UNLIKELY(text.size > 2 && memcmp(text.data + text.size - 2, ".0", 2) == 0) &&
        flp_decimal_unsigned((struct flp_bytes){ text.data, text.size - 2 }, &number))
        text.size -= 2;
    return text;
}

static FLP_ALWAYS_INLINE uint32_t read_owner(struct parser *parser, const char *field)
{
    return flp_symbol_of(&parser->listener->symbols, without_point_zero(read_text(parser, field)));
}

static FLP_ALWAYS_INLINE int64_t read_time(struct parser *parser, const char *field)
{
    const struct flp_bytes text = read_text(parser, field);
    int64_t ns = FLP_UNKNOWN;
    if (text.size &&
        (!flp_decimal_scaled(text, FLP_NS_DIGITS_IN_US, &ns) || llabs(ns) >= FLP_TE_TIME_LIMIT))
        flp_json_fail(&parser->json, FLP_ERR_FORMAT,
                      "`%s` should be a number of microseconds, within 73 years of 0, not `%.*s`",
                      field, (int)FLP_MIN(text.size, 40), (const char *)text.data);
    return ns;
}

static uint8_t read_phase(struct parser *parser)
{
    const struct flp_bytes text = read_text(parser, "ph");
    if (text.size > 1)
        flp_json_fail(&parser->json, FLP_ERR_FORMAT, "`ph` should be one letter, not `%.*s`",
                      (int)FLP_MIN(text.size, 40), (const char *)text.data);
    return text.size == 1 ? text.data[0] : 0;
}

static bool parse_hexadecimal(struct flp_bytes text, uint64_t *number)
{
    char digits[20] = "", *end;
    if (text.size < 3 || text.size > 18 || memcmp(text.data, "0x", 2) != 0)
        return false;
    memcpy(digits, text.data, text.size);
    *number = strtoull(digits, &end, 16);
    return end == digits + text.size;
}

/* 10, "10" and "0xa" are one id. False if there is none. */
static bool read_id(struct parser *parser, const char *field, uint64_t *id)
{
    const struct flp_bytes text = without_point_zero(read_text(parser, field));
    if (!flp_decimal_unsigned(text, id) && !parse_hexadecimal(text, id))
        *id = flp_hash(FLP_HASH_SEED, text);
    return text.size > 0;
}

static void read_id2(struct parser *parser, struct flp_te_event *event)
{
    if (!flp_json_enter(&parser->json, FLP_JSON_OBJECT))
        return;
    for (struct flp_bytes key; flp_json_next_member(&parser->json, &key);) {
        if (flp_is_word(key, "local") || flp_is_word(key, "global")) {
            event->id_is_local = flp_is_word(key, "local");
            event->has_id = read_id(parser, "id2", &event->id);
        } else {
            flp_json_skip(&parser->json);
        }
    }
}

static bool read_flag(struct parser *parser, const char *field)
{
    const struct flp_bytes text = read_text(parser, field);
    return flp_is_word(text, "true") || flp_is_word(text, "1");
}

static FLP_ALWAYS_INLINE void read_field(struct parser *parser, struct flp_bytes key,
                                         struct flp_te_event *event)
{
    if (flp_is_word(key, "ph"))
        event->phase = read_phase(parser);
    else if (flp_is_word(key, "ts"))
        event->ts = read_time(parser, "ts");
    else if (flp_is_word(key, "id"))
        event->has_id = read_id(parser, "id", &event->id);
    else if (flp_is_word(key, "bp"))
        event->binds_enclosing = flp_is_word(read_text(parser, "bp"), "e");
    else if (flp_is_word(key, "pid"))
        event->pid = read_owner(parser, "pid");
    else if (flp_is_word(key, "tid"))
        event->tid = read_owner(parser, "tid");
    else if (flp_is_word(key, "cat"))
        event->cat = read_symbol(parser, "cat");
    else if (flp_is_word(key, "dur"))
        event->dur = read_time(parser, "dur");
    else if (flp_is_word(key, "id2"))
        read_id2(parser, event);
    else if (flp_is_word(key, "name"))
        event->name = read_symbol(parser, "name");
    else if (flp_is_word(key, "args"))
        read_args(parser, event);
    else if (flp_is_word(key, "scope"))
        event->scope = read_symbol(parser, "scope");
    else if (flp_is_word(key, "bind_id"))
        event->has_bind_id = read_id(parser, "bind_id", &event->bind_id);
    else if (flp_is_word(key, "flow_in"))
        event->flow_in = read_flag(parser, "flow_in");
    else if (flp_is_word(key, "flow_out"))
        event->flow_out = read_flag(parser, "flow_out");
    else
        flp_json_skip(&parser->json);
}

static void read_event(struct parser *parser)
{
    const enum flp_json_kind kind = flp_json_read(&parser->json).kind;
    if (kind != FLP_JSON_OBJECT) {
        flp_json_fail(&parser->json, FLP_ERR_FORMAT, "an event should be an object, not %s",
                      flp_json_kind_name(kind));
        return;
    }
    struct flp_te_event event = { .ts = FLP_UNKNOWN, .dur = FLP_UNKNOWN };
    parser->args.size = 0;
    flp_json_bound(&parser->json, "an event", MAX_EVENT_BYTES);
    for (struct flp_bytes key; flp_json_next_member(&parser->json, &key);)
        read_field(parser, key, &event);
    flp_json_lift_bound(&parser->json);
    event.args = flp_buffer_bytes(&parser->args);
    if (!is_sound(parser))
        return;
    const bool lacks_time = event.ts == FLP_UNKNOWN && event.phase && event.phase != 'M';
    if (FLP_UNLIKELY(lacks_time) && parser->timeless++ == 0)
        parser->first_timeless_line = flp_json_line(&parser->json);
    check(parser, parser->listener->event(parser->listener, &event, &parser->complaint));
}

/* A comma may follow the last event. So that a program can write as it goes, the format also lets
 * a file that is one array end after any event. */
static void read_events(struct parser *parser, bool may_stay_open)
{
    struct flp_json_reader *json = &parser->json;
    const enum flp_json_kind kind = flp_json_read(json).kind;
    if (kind != FLP_JSON_ARRAY)
        flp_json_fail(json, FLP_ERR_FORMAT, "the events should be an array, not %s",
                      flp_json_kind_name(kind));
    while (!(may_stay_open && flp_json_peek_byte(json) < 0) && flp_json_next_element(json)) {
        const int next = flp_json_peek_byte(json);
        if (next != ']' && !(may_stay_open && next < 0))
            read_event(parser);
    }
}

static void read_bare_events(struct parser *parser)
{
    while (flp_json_peek_byte(&parser->json) == '{') {
        read_event(parser);
        if (flp_json_peek_byte(&parser->json) == ',')
            flp_json_skip_byte(&parser->json);
    }
}

/* Text is kept whole or not at all, since a part of it would pass for the value. */
static void read_metadata(struct parser *parser, struct flp_bytes key, size_t max_text_bytes)
{
    parser->args.size = 0;
    flp_put_sized(&parser->args, flp_te_shortened(key));
    const struct flp_json_value value =
        flp_json_read_whole(&parser->json, parser->listener->max_metadata_bytes);
    if (value.kind == FLP_JSON_STRING) {
        flp_put_varint(&parser->args, value.kind);
        flp_put_sized(&parser->args, value.text.size <= max_text_bytes
                                         ? value.text
                                         : flp_bytes_of(FLP_TE_TOO_LONG));
    } else {
        flp_te_put_value(&parser->args, value);
    }
    struct flp_cursor args = flp_cursor_over(flp_buffer_bytes(&parser->args));
    struct flp_te_arg member;
    if (is_sound(parser) && flp_te_next_arg(&args, &member))
        check(parser, parser->listener->metadata(parser->listener, &member, &parser->complaint));
}

static void read_object(struct parser *parser)
{
    struct flp_json_reader *json = &parser->json;
    const enum flp_json_kind kind = flp_json_read(json).kind;
    bool has_events = false;
    for (struct flp_bytes key; kind == FLP_JSON_OBJECT && flp_json_next_member(json, &key);) {
        if (flp_is_word(key, "traceEvents")) {
            has_events = true;
            read_events(parser, false);
        } else if (!flp_is_word(key, "metadata") && !flp_is_word(key, "otherData")) {
            read_metadata(parser, key, FLP_TE_MAX_TEXT_BYTES); /* it may be a whole other trace */
        } else if (flp_json_enter(json, FLP_JSON_OBJECT)) {
            while (flp_json_next_member(json, &key))
                read_metadata(parser, key, MAX_PAIR_BYTES);
        }
    }
    if (!has_events)
        flp_json_fail(json, FLP_ERR_FORMAT, "the JSON has no `traceEvents`");
}

static enum flp_status read_trace(struct parser *parser, struct flp_input *in,
                                  enum flp_te_form form, bool is_first, struct flp_error *err)
{
    flp_json_reader_begin(&parser->json, in, err);
    if (is_first || form != FLP_TE_BARE)
        check(parser, parser->listener->trace(parser->listener, &parser->complaint));
    if (form == FLP_TE_BARE)
        read_bare_events(parser);
    else if (flp_json_peek_byte(&parser->json) == '[')
        read_events(parser, true);
    else
        read_object(parser);
    return flp_json_reader_end(&parser->json);
}

static void pass_text(struct parser *parser, struct flp_input *in, size_t size, size_t debris)
{
    if (debris < size && !parser->first_debris_line)
        parser->first_debris_line = flp_input_line(in, debris);
    flp_input_skip(in, size);
}

/* The search stops at a zero byte, as the mark of a binary file. After a trace it is only a hole
 * that a crash left, or the end of a C string. */
static bool pass_zeros(struct flp_input *in)
{
    struct flp_bytes next;
    size_t zeros = 0;
    if (flp_input_peek_all(in, 1, &next, NULL) == FLP_OK)
        while (zeros < next.size && next.data[zeros] == 0)
            zeros++;
    flp_input_skip(in, zeros);
    return zeros > 0;
}

/* Moves on to the next trace, or to the end. */
static enum flp_status seek_trace(struct parser *parser, struct flp_input *in,
                                  enum flp_te_form *form, struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    for (struct flp_search search = { "trace", in->offset, 0 }; status == FLP_OK;) {
        size_t ahead;
        struct flp_te_litter litter;
        *form = flp_te_find(in, &ahead, &litter);
        pass_text(parser, in, ahead, litter.debris);
        if (*form || (ahead == 0 && !pass_zeros(in)))
            break;
        search.false_starts += litter.brackets + 1;
        status = flp_search_check(&search, in, err);
    }
    return status;
}

enum flp_status flp_te_parse(struct flp_input *in, struct flp_te_listener *listener,
                             struct flp_error *err)
{
    struct parser parser = { .listener = listener };
    size_t ahead;
    struct flp_te_litter litter;
    enum flp_te_form form = flp_te_find(in, &ahead, &litter);
    /* Where none is found it is `[]`, or the user has named the format and is owed the reason. */
    pass_text(&parser, in, form ? ahead : 0, litter.debris);
    enum flp_status status = read_trace(&parser, in, form, true, err);
    while (status == FLP_OK && (status = seek_trace(&parser, in, &form, err)) == FLP_OK && form)
        status = read_trace(&parser, in, form, false, err);
    flp_buffer_free(&parser.args);
    struct flp_bytes rest; /* the search keeps quiet about a failure to read */
    if (status == FLP_OK)
        status = flp_input_peek(in, 1, &rest, err);
    if (status == FLP_OK && parser.first_debris_line)
        return flp_fail(err, FLP_ERR_DAMAGED,
                        "%.256s: line %" PRIu64
                        ": an event or a trace is not whole, and is left out",
                        in->path, parser.first_debris_line);
    if (status == FLP_OK && parser.timeless)
        return flp_fail(err, FLP_ERR_DAMAGED,
                        "%.256s: line %" PRIu64 ": an event has no `ts`; %" PRIu64 " such left out",
                        in->path, parser.first_timeless_line, parser.timeless);
    return status;
}
