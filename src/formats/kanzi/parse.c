/* JSON to contexts and samples. Keys may come in any order, and what a field means depends on its
 * context's name, so an object's scalars wait on a stack until it closes. */
#include "formats/json/decimal.h"
#include "formats/kanzi/dump.h"

#include <stdlib.h>

/* A start and a length together stay within what an event list takes. */
#define MAX_TIME (FLP_TIME_LIMIT / 4 - 1)

/* A context that is open. */
struct frame {
    size_t first_field, first_child;
    bool in_children, seen_children;
};

struct parser {
    struct kanzi_dump *dump;
    struct flp_json_reader *json;
    struct flp_buffer fields; /* C strings: a name, its value, the next name */
    FLP_ARRAY(struct frame) frames;
    FLP_ARRAY(size_t) children; /* of the open contexts */
};

struct field {
    const char *name, *value;
};

static bool need_memory(struct parser *parser, bool had)
{
    if (!had)
        flp_json_fail(parser->json, FLP_ERR_MEMORY, "out of memory");
    return had;
}

static bool may_go_on(const struct parser *parser)
{
    return parser->json->status == FLP_OK || parser->json->status == FLP_ERR_DAMAGED;
}

/* Whether the value that is due is of that kind, and has been entered. Boost writes an empty list
 * or object as "". */
static bool enter(struct parser *parser, enum flp_json_kind kind, const char *what)
{
    const struct flp_json_value value = flp_json_read(parser->json);
    const bool is_empty =
        value.kind == FLP_JSON_NULL || (value.kind == FLP_JSON_STRING && value.text.size == 0);
    if (value.kind != kind && !is_empty)
        flp_json_fail(parser->json, FLP_ERR_FORMAT, "%s should be %s, not %s", what,
                      flp_json_kind_name(kind), flp_json_kind_name(value.kind));
    return value.kind == kind;
}

static void put_string(struct flp_buffer *buffer, struct flp_bytes text)
{
    if (text.size)
        text.size = strnlen((const char *)text.data, text.size);
    flp_put_bytes(buffer, text);
    flp_put_bytes(buffer, (struct flp_bytes){ (const uint8_t *)"", 1 });
}

static void stack_field(struct parser *parser, struct flp_bytes name)
{
    const size_t before = parser->fields.size;
    put_string(&parser->fields, name);
    const struct flp_json_value value = flp_json_read_scalar(parser->json);
    if (value.kind > FLP_JSON_NULL && value.kind <= FLP_JSON_STRING)
        put_string(&parser->fields, value.text);
    else
        parser->fields.size = before;
    need_memory(parser, !parser->fields.failed);
}

static bool next_field(const struct parser *parser, size_t *at, struct field *field)
{
    if (*at >= parser->fields.size || parser->fields.failed)
        return false;
    field->name = (const char *)parser->fields.data + *at;
    field->value = strchr(field->name, '\0') + 1;
    *at += (size_t)(field->value - field->name) + strlen(field->value) + 1;
    return true;
}

static bool refuse(struct parser *parser, struct field field, const char *expected)
{
    flp_json_fail(parser->json, FLP_ERR_FORMAT,
                  "in the object that ends here, %s is \"%.60s\" but should be %s", field.name,
                  field.value, expected);
    return false;
}

static bool parse_time(struct parser *parser, struct field field, int64_t *ns)
{
    return (flp_decimal_signed(flp_bytes_of(field.value), ns) && *ns >= 0 && *ns <= MAX_TIME) ||
           refuse(parser, field, "a whole number from 0 to 2^60");
}

static bool parse_value(struct parser *parser, struct field field, enum flp_resource_key key,
                        uint64_t *value)
{
    if (kanzi_key_is_text(key))
        return need_memory(parser, flp_kanzi_intern(parser->dump, field.value, value));
    if (kanzi_key_is_boolean(key)) {
        *value = strcmp(field.value, "true") == 0 || strcmp(field.value, "1") == 0;
        return *value || strcmp(field.value, "false") == 0 || strcmp(field.value, "0") == 0 ||
               refuse(parser, field, "true or false");
    }
    if (key == FLP_KEY_CONTEXT_ID || key == FLP_KEY_RESOURCE_ID)
        return flp_decimal_unsigned(flp_bytes_of(field.value), value) ||
               refuse(parser, field, "a whole number of up to 64 bits");
    return parse_time(parser, field, (int64_t *)value);
}

/* False if the field is not one of that role's. */
static bool take_value(struct parser *parser, struct field field, enum flp_role role,
                       struct kanzi_values *values)
{
    const enum flp_resource_key key = flp_kanzi_key_of(role, field.name);
    uint64_t value;
    if (key != FLP_KEY_OTHER && *field.value && parse_value(parser, field, key, &value))
        kanzi_set(values, key, value);
    return key != FLP_KEY_OTHER;
}

static void take_extra(struct parser *parser, struct field field, struct kanzi_context *context)
{
    struct kanzi_extra *extra = flp_array_push(&parser->dump->extras);
    context->extra_count += extra != NULL;
    need_memory(parser, extra && flp_kanzi_intern(parser->dump, field.name, &extra->key) &&
                            flp_kanzi_intern(parser->dump, field.value, &extra->value));
}

static bool is_common(const char *name)
{
    return !strcmp(name, KANZI_NAME) || !strcmp(name, KANZI_START) || !strcmp(name, KANZI_LENGTH);
}

static void take_common_field(struct parser *parser, struct field field,
                              struct kanzi_context *context)
{
    if (!*field.value)
        return;
    if (strcmp(field.name, KANZI_NAME) == 0) {
        context->role = flp_kanzi_role_of(field.value);
        need_memory(parser, flp_kanzi_intern(parser->dump, field.value, &context->name));
    } else if (strcmp(field.name, KANZI_START) == 0 &&
               !parse_time(parser, field, &context->start)) {
        context->start = FLP_UNKNOWN;
    } else if (strcmp(field.name, KANZI_LENGTH) == 0 &&
               !parse_time(parser, field, &context->length)) {
        context->length = FLP_UNKNOWN;
    }
}

/* 0 if its fields make no context. */
static size_t make_context(struct parser *parser, size_t first_field)
{
    struct kanzi_context context = { .start = FLP_UNKNOWN,
                                     .length = FLP_UNKNOWN,
                                     .first_extra = parser->dump->extras.count };
    struct field field;
    for (size_t at = first_field; next_field(parser, &at, &field);)
        take_common_field(parser, field, &context);
    if (!context.name || context.start == FLP_UNKNOWN) {
        flp_json_fail(parser->json, FLP_ERR_FORMAT, "the context that ends here has no %s",
                      context.name ? KANZI_START : KANZI_NAME);
        return 0;
    }
    for (size_t at = first_field; next_field(parser, &at, &field);)
        if (!is_common(field.name) && !take_value(parser, field, context.role, &context.values))
            take_extra(parser, field, &context);
    const size_t added = flp_kanzi_add_context(parser->dump, &context);
    need_memory(parser, added != 0);
    return added;
}

static bool is_placed(const struct kanzi_context *context)
{
    return context->parent || context->thread;
}

/* Children come last, so a context that is cut short among them has all its fields. */
static size_t close_context(struct parser *parser)
{
    const struct frame frame = parser->frames.at[--parser->frames.count];
    const bool is_whole = parser->json->status == FLP_OK || frame.seen_children;
    const size_t context =
        is_whole && may_go_on(parser) ? make_context(parser, frame.first_field) : 0;
    for (size_t i = frame.first_child; i < parser->children.count; i++) {
        struct kanzi_context *child = kanzi_context_at(parser->dump, parser->children.at[i]);
        if (!is_placed(child) && parser->children.at[i] != context)
            child->parent = context;
    }
    parser->fields.size = frame.first_field;
    parser->children.count = frame.first_child;
    if (context && parser->frames.count &&
        need_memory(parser, flp_array_reserve(&parser->children, parser->children.count + 1)))
        parser->children.at[parser->children.count++] = context;
    return context;
}

static void open_context(struct parser *parser)
{
    if (!enter(parser, FLP_JSON_OBJECT, "a context"))
        return;
    struct frame *frame = flp_array_push(&parser->frames);
    if (need_memory(parser, frame != NULL))
        *frame = (struct frame){ parser->fields.size, parser->children.count, false, false };
}

/* Takes the value that is due, with its whole tree. 0 if it is empty. */
static size_t parse_context(struct parser *parser)
{
    size_t closed = 0;
    open_context(parser);
    while (parser->frames.count) {
        struct frame *frame = &parser->frames.at[parser->frames.count - 1];
        struct flp_bytes key;
        if (frame->in_children) {
            frame->in_children = flp_json_next_element(parser->json);
            if (frame->in_children)
                open_context(parser);
        } else if (!flp_json_next_member(parser->json, &key)) {
            closed = close_context(parser);
        } else if (flp_is_word(key, KANZI_CHILDREN)) {
            frame->seen_children = true;
            frame->in_children = enter(parser, FLP_JSON_ARRAY, KANZI_CHILDREN);
        } else {
            stack_field(parser, key);
        }
    }
    return closed;
}

static void parse_thread(struct parser *parser, struct flp_bytes name)
{
    kanzi_text text;
    parser->fields.size = 0;
    put_string(&parser->fields, name.size ? name : flp_bytes_of("(unnamed)"));
    const bool named = !parser->fields.failed &&
                       flp_kanzi_intern(parser->dump, (const char *)parser->fields.data, &text);
    const size_t thread = named ? flp_kanzi_add_thread(parser->dump, text) : 0;
    if (!need_memory(parser, thread != 0) || !enter(parser, FLP_JSON_ARRAY, "a thread's contexts"))
        return;
    while (flp_json_next_element(parser->json)) {
        struct kanzi_context *root = kanzi_context_at(parser->dump, parse_context(parser));
        if (root && !is_placed(root))
            root->thread = thread;
    }
}

static enum kanzi_step step_of(struct flp_bytes key)
{
    enum kanzi_step step = KANZI_ACQUIRE;
    while (step < KANZI_STEPS && !flp_is_word(key, flp_kanzi_step_keys[step]))
        step++;
    return step;
}

static void parse_sample(struct parser *parser)
{
    struct kanzi_resource sample = { 0 };
    bool seen_context = false;
    parser->fields.size = 0;
    for (struct flp_bytes key; flp_json_next_member(parser->json, &key);) {
        const enum kanzi_step step = step_of(key);
        seen_context |= step < KANZI_STEPS;
        if (step < KANZI_STEPS)
            sample.steps[step] = parse_context(parser);
        else
            stack_field(parser, key);
    }
    if (parser->json->status != FLP_OK && !seen_context)
        return;
    struct field field;
    for (size_t at = 0; next_field(parser, &at, &field);)
        take_value(parser, field, KANZI_SAMPLE, &sample.values);
    struct kanzi_resource *added = flp_array_push(&parser->dump->resources);
    if (need_memory(parser, added != NULL))
        *added = sample;
}

static void free_parser(struct parser *parser)
{
    flp_buffer_free(&parser->fields);
    free(parser->frames.at);
    free(parser->children.at);
}

void flp_kanzi_parse_threads(struct kanzi_dump *dump, struct flp_json_reader *json)
{
    struct parser parser = { .dump = dump, .json = json };
    if (enter(&parser, FLP_JSON_OBJECT, KANZI_THREADS))
        for (struct flp_bytes name; flp_json_next_member(json, &name);)
            parse_thread(&parser, name);
    free_parser(&parser);
}

void flp_kanzi_parse_samples(struct kanzi_dump *dump, struct flp_json_reader *json)
{
    struct parser parser = { .dump = dump, .json = json };
    if (enter(&parser, FLP_JSON_ARRAY, KANZI_SAMPLES))
        while (flp_json_next_element(json))
            if (enter(&parser, FLP_JSON_OBJECT, "a sample"))
                parse_sample(&parser);
    free_parser(&parser);
}
