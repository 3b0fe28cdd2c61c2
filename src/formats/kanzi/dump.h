/* What a file holds, with each context once, on its way from JSON to events:
 * parse.c fills it, tree.c orders the contexts, match.c finds the resources, files.c holds
 * it until the last file is read, events.c delivers. References between its parts are positions
 * plus one, and 0 is "none". */
#ifndef FLP_FORMATS_KANZI_DUMP_H
#define FLP_FORMATS_KANZI_DUMP_H

#include "formats/format.h"
#include "formats/json/reader.h"
#include "formats/kanzi/names.h"
#include "formats/symbols.h"

/* A symbol among the dump's texts. 0 is empty. */
typedef uint64_t kanzi_text;

/* By the model's keys: numbers, or kanzi_text. */
struct kanzi_values {
    uint64_t at[FLP_KEY_DEPENDENCIES_NS + 1];
    uint32_t present; /* a bit for each */
};

struct kanzi_extra {
    kanzi_text key, value;
};

struct kanzi_context {
    kanzi_text name;
    enum flp_role role;
    int64_t start, length; /* the length is FLP_UNKNOWN if the scope was still open */
    struct kanzi_values values;
    size_t first_extra, extra_count;
    size_t parent, first_child, next_sibling;
    size_t thread; /* that lists it, and once the trees are made, that it is on */
    size_t resource;
};

struct kanzi_resource {
    struct kanzi_values values;
    size_t steps[KANZI_STEPS];
};

struct kanzi_thread {
    kanzi_text name; /* 0 for one made up to hold contexts that only samples have */
    size_t first_child;
    int64_t end; /* of its contexts so far */
};

struct kanzi_dump {
    const char *path;
    FLP_ARRAY(struct kanzi_context) contexts;
    FLP_ARRAY(struct kanzi_extra) extras;
    FLP_ARRAY(struct kanzi_resource) resources;
    FLP_ARRAY(struct kanzi_thread) threads;
    struct flp_symbols texts;
    struct flp_map context_index, thread_index;
};

static inline bool kanzi_has(const struct kanzi_values *values, enum flp_resource_key key)
{
    return (values->present >> key & 1) != 0;
}

static inline void kanzi_set(struct kanzi_values *values, enum flp_resource_key key, uint64_t value)
{
    values->at[key] = value;
    values->present |= 1U << key;
}

static inline bool kanzi_has_failed(const struct kanzi_resource *resource)
{
    return kanzi_has(&resource->values, FLP_KEY_SUCCESS) && !resource->values.at[FLP_KEY_SUCCESS];
}

static inline const char *kanzi_text_at(const struct kanzi_dump *dump, kanzi_text text)
{
    return flp_symbol_string(&dump->texts, (uint32_t)text);
}

/* NULL for 0. */
static inline struct kanzi_context *kanzi_context_at(const struct kanzi_dump *dump, size_t context)
{
    return context ? &dump->contexts.at[context - 1] : NULL;
}

/* FLP_TIME_LIMIT if it has none. */
static inline int64_t kanzi_end(const struct kanzi_context *context)
{
    return context->length == FLP_UNKNOWN ? FLP_TIME_LIMIT : context->start + context->length;
}

/* These three fail only for want of memory. */
bool flp_kanzi_intern(struct kanzi_dump *dump, const char *text, kanzi_text *out);
/* Each gives the reference, or 0. What the dump has already is not added again. */
size_t flp_kanzi_add_thread(struct kanzi_dump *dump, kanzi_text name);
size_t flp_kanzi_add_context(struct kanzi_dump *dump, const struct kanzi_context *context);

void flp_kanzi_dump_free(struct kanzi_dump *dump);

/* Each takes the value of its top-level key. If that is cut short, it keeps what is whole. */
void flp_kanzi_parse_threads(struct kanzi_dump *dump, struct flp_json_reader *json);
void flp_kanzi_parse_samples(struct kanzi_dump *dump, struct flp_json_reader *json);

enum flp_status flp_kanzi_make_trees(struct kanzi_dump *dump, struct flp_error *err);
enum flp_status flp_kanzi_match_steps(struct kanzi_dump *dump, struct flp_error *err);
enum flp_status flp_kanzi_deliver(const struct kanzi_dump *dump, struct flp_import *import,
                                  struct flp_error *err);

#endif
