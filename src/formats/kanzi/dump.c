#include "formats/kanzi/dump.h"

#include <stdlib.h>

bool flp_kanzi_intern(struct kanzi_dump *dump, const char *text, kanzi_text *out)
{
    *out = *text ? flp_symbol_of_string(&dump->texts, text) : 0;
    return !dump->texts.failed;
}

size_t flp_kanzi_add_thread(struct kanzi_dump *dump, kanzi_text name)
{
    struct flp_map_entry *entry = flp_map_insert(&dump->thread_index, name + 1);
    if (!entry || (name && entry->index))
        return entry ? entry->index : 0;
    struct kanzi_thread *thread = flp_array_push(&dump->threads);
    if (!thread)
        return 0;
    thread->name = name;
    return entry->index = dump->threads.count;
}

/* Ids look like addresses, so one may come again after the profiler is reset. */
struct identity {
    uint64_t id, name, url;
    int64_t start, length;
};

static struct identity identity_of(const struct kanzi_context *context)
{
    const struct kanzi_values *values = &context->values;
    return (struct identity){ values->at[FLP_KEY_CONTEXT_ID], context->name,
                              values->at[FLP_KEY_URL], context->start,
                              kanzi_has(values, FLP_KEY_CONTEXT_ID) ? 0 : context->length };
}

/* A later dump may have the end of a scope that an earlier one found open. */
static void take_ending(struct kanzi_context *known, const struct kanzi_context *copy)
{
    if (known->length <= 0 && copy->length > 0) {
        known->length = copy->length;
        known->values = copy->values;
    }
}

size_t flp_kanzi_add_context(struct kanzi_dump *dump, const struct kanzi_context *context)
{
    const struct identity wanted = identity_of(context);
    const struct flp_bytes bytes = { (const uint8_t *)&wanted, sizeof wanted };
    for (uint64_t key = flp_hash_key(bytes);; key += FLP_MAP_NEXT_HASH) {
        struct flp_map_entry *entry = flp_map_insert(&dump->context_index, key);
        if (!entry || !flp_array_reserve(&dump->contexts, dump->contexts.count + 1))
            return 0;
        if (!entry->index) {
            dump->contexts.at[dump->contexts.count++] = *context;
            return entry->index = dump->contexts.count;
        }
        struct kanzi_context *known = &dump->contexts.at[entry->index - 1];
        const struct identity found = identity_of(known);
        if (memcmp(&found, &wanted, sizeof found) == 0) {
            take_ending(known, context);
            dump->extras.count -= context->extra_count; /* they were the last to be added */
            return entry->index;
        }
    }
}

void flp_kanzi_dump_free(struct kanzi_dump *dump)
{
    free(dump->contexts.at);
    free(dump->extras.at);
    free(dump->resources.at);
    free(dump->threads.at);
    flp_symbols_free(&dump->texts);
    flp_map_free(&dump->context_index);
    flp_map_free(&dump->thread_index);
}
