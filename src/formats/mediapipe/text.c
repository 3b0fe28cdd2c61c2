#include "formats/mediapipe/text.h"

#include "base/text.h"
#include "formats/mediapipe/schema.h"
#include "formats/mediapipe/tokens.h"

/* Calculators' options, which are skipped, nest deeper than anything that is read. */
#define MAX_DEPTH 100

/* An open message or list. */
struct level {
    const struct mp_field *field; /* NULL if it is skipped */
    size_t begun;
    int closer;
};

struct parser {
    struct mp_tokens tokens;
    struct flp_buffer *out;
    struct level levels[MAX_DEPTH];
    size_t depth;
    const char *expected; /* after a fault, what should have come */
    struct {
        size_t size;        /* of `out`, up to the last thing worth keeping after a cut */
        size_t trace_begun; /* of the GraphTrace that was open then, or 0 */
    } whole;
};

static const struct mp_field profile = { .kind = MP_PROFILE };

static bool accept(struct mp_tokens *tokens, int kind)
{
    if (tokens->kind != kind)
        return false;
    flp_mp_tokens_advance(tokens);
    return true;
}

static bool expect(struct parser *parser, const char *what)
{
    parser->expected = what;
    return false;
}

static bool parse_boolean(struct flp_bytes word, uint64_t *value)
{
    static const char *const words[] = { "false", "true", "False", "True", "f", "t" };
    for (size_t i = 0; i < FLP_COUNT(words); i++) {
        *value = i % 2;
        if (flp_text_equals(words[i], word))
            return true;
    }
    return false;
}

static bool take_number(struct parser *parser, const struct mp_field *field)
{
    const bool negative = accept(&parser->tokens, '-');
    const struct flp_bytes word = parser->tokens.text;
    uint64_t value;
    if (parser->tokens.kind != MP_TOKEN_WORD)
        return expect(parser, "a number");
    if (flp_mp_parse_unsigned(word, &value)) {
        if (value > (uint64_t)INT64_MAX + negative)
            return expect(parser, "a number of at most 64 bits");
    } else if (field->kind == MP_TYPE_NUMBER && !negative) {
        value = flp_mp_type_named(word);
        if (value == MP_EVENT_TYPES)
            return expect(parser, "an event type");
    } else if (negative || !parse_boolean(word, &value)) {
        return expect(parser, "a whole number of at most 64 bits");
    }
    flp_put_varint_field(parser->out, field->number, negative ? 0 - value : value);
    return accept(&parser->tokens, MP_TOKEN_WORD);
}

static bool take_text(struct parser *parser, const struct mp_field *field)
{
    if (parser->tokens.kind != MP_TOKEN_STRING)
        return expect(parser, "a string in quotes, on one line");
    const size_t begun = flp_begin_message(parser->out, field->number);
    for (; parser->tokens.kind == MP_TOKEN_STRING; flp_mp_tokens_advance(&parser->tokens))
        if (!flp_mp_unescape(parser->tokens.text, parser->out))
            return expect(parser, "a known escape after the backslash");
    flp_end_message(parser->out, begun);
    return true;
}

static bool skip_scalar(struct parser *parser)
{
    (void)accept(&parser->tokens, '-');
    if (parser->tokens.kind != MP_TOKEN_STRING)
        return accept(&parser->tokens, MP_TOKEN_WORD) || expect(parser, "a value");
    while (accept(&parser->tokens, MP_TOKEN_STRING))
        continue;
    return true;
}

static bool open_level(struct parser *parser, const struct mp_field *field, int closer)
{
    if (parser->depth + 1 == MAX_DEPTH)
        return expect(parser, "at most 100 levels of nesting");
    const size_t begun = field && closer != ']' ? flp_begin_message(parser->out, field->number) : 0;
    parser->levels[++parser->depth] = (struct level){ field, begun, closer };
    flp_mp_tokens_advance(&parser->tokens);
    return true;
}

static bool take_value(struct parser *parser, const struct mp_field *field)
{
    const int kind = parser->tokens.kind;
    if ((kind == '{' || kind == '<') && (!field || field->kind >= MP_PROFILE))
        return open_level(parser, field, kind == '{' ? '}' : '>');
    if (!field)
        return skip_scalar(parser);
    if (field->kind >= MP_PROFILE)
        return expect(parser, "`{`");
    return field->kind == MP_TEXT ? take_text(parser, field) : take_number(parser, field);
}

/* As in [type.googleapis.com/mediapipe.Options]. */
static bool skip_extension_name(struct mp_tokens *tokens)
{
    if (!accept(tokens, '['))
        return false;
    while (accept(tokens, MP_TOKEN_WORD) || accept(tokens, '/'))
        continue;
    return accept(tokens, ']');
}

static bool take_field(struct parser *parser, const struct mp_field *message)
{
    struct mp_tokens *tokens = &parser->tokens;
    const struct mp_field *field = NULL;
    if (tokens->kind == MP_TOKEN_WORD && message) {
        field = flp_mp_field_named(message->kind, tokens->text);
        if (!field && message->kind < MP_CONFIG) /* to skip a misspelt one would change figures */
            return expect(parser, "a field that this message has");
    }
    if (!accept(tokens, MP_TOKEN_WORD) && !skip_extension_name(tokens))
        return expect(parser, "a field's name");
    (void)accept(tokens, ':');
    return tokens->kind == '[' ? open_level(parser, field, ']') : take_value(parser, field);
}

/* After a cut, a trace keeps its whole records; anything else is kept whole or not at all. */
static void note_progress(struct parser *parser)
{
    size_t trace_begun = 0;
    for (size_t i = 1; i <= parser->depth; i++) {
        const struct level *level = &parser->levels[i];
        if (level->closer == ']')
            continue;
        if (!level->field || level->field->kind != MP_TRACE)
            return;
        trace_begun = level->begun;
    }
    parser->whole.size = parser->out->size;
    parser->whole.trace_begun = trace_begun;
}

static bool step(struct parser *parser)
{
    const struct level level = parser->levels[parser->depth];
    if (accept(&parser->tokens, ',') || accept(&parser->tokens, ';'))
        return true;
    if (!accept(&parser->tokens, level.closer))
        return level.closer == ']' ? take_value(parser, level.field)
                                   : take_field(parser, level.field);
    if (level.begun)
        flp_end_message(parser->out, level.begun);
    parser->depth--;
    note_progress(parser);
    return true;
}

static enum flp_status report(struct parser *parser, const char *path, struct flp_error *err)
{
    const struct mp_tokens *tokens = &parser->tokens;
    const bool is_last = tokens->kind == MP_TOKEN_WORD && flp_cursor_at_end(&tokens->rest);
    if (tokens->kind != MP_TOKEN_END && !is_last) {
        const int shown = tokens->kind == MP_TOKEN_WORD ? (int)FLP_MIN(tokens->text.size, 40) : 0;
        return flp_fail(err, FLP_ERR_FORMAT, "%.256s: line %zu: expected %s%s%.*s%s", path,
                        tokens->line, parser->expected, shown ? ", not `" : "", shown,
                        (const char *)tokens->text.data, shown ? "`" : "");
    }
    parser->out->size = parser->whole.size;
    if (parser->whole.trace_begun)
        flp_end_message(parser->out, parser->whole.trace_begun);
    return flp_fail(err, FLP_ERR_DAMAGED,
                    "%.256s: line %zu: the profile is cut short; the figures cover it up to here",
                    path, tokens->line);
}

enum flp_status flp_mp_text_to_binary(struct flp_bytes text, const char *path,
                                      struct flp_buffer *out, struct flp_error *err)
{
    struct parser parser = { .tokens = flp_mp_tokens_of(text),
                             .out = out,
                             .levels[0] = { &profile, 0, MP_TOKEN_END } };
    bool ok = true;
    while (ok && (parser.depth > 0 || parser.tokens.kind != MP_TOKEN_END))
        ok = step(&parser);
    const enum flp_status status = ok ? FLP_OK : report(&parser, path, err);
    return out->failed ? flp_fail_memory(err) : status;
}

bool flp_mp_text_recognizes(struct flp_bytes start)
{
    struct mp_tokens tokens = flp_mp_tokens_of(start);
    const struct mp_field *first = flp_mp_field_named(MP_PROFILE, tokens.text);
    if (!first || !accept(&tokens, MP_TOKEN_WORD))
        return false;
    (void)accept(&tokens, ':');
    (void)accept(&tokens, '[');
    if (!accept(&tokens, '{') && !accept(&tokens, '<'))
        return false;
    /* Many kinds of file open with "config {". */
    return first->kind != MP_CONFIG || flp_mp_field_named(MP_CONFIG, tokens.text) ||
           memmem(start.data, start.size, "calculator", strlen("calculator"));
}
