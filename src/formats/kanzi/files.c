#include "formats/kanzi/files.h"

#include <stdlib.h>

struct file {
    char *path;
    struct kanzi_dump dump;
};

struct files {
    FLP_ARRAY(struct file) list;
    struct flp_map owners; /* from a context's fingerprint to its file's position plus one */
};

static uint64_t hash_number(uint64_t hash, uint64_t number)
{
    return flp_hash(hash, (struct flp_bytes){ (const uint8_t *)&number, sizeof number });
}

/* Another launch may use the same ids, but not at the same times to the nanosecond. */
static uint64_t fingerprint_of(const struct kanzi_dump *dump, const struct kanzi_context *context)
{
    uint64_t hash = hash_number(FLP_HASH_SEED, context->values.at[FLP_KEY_CONTEXT_ID]);
    hash = hash_number(hash, (uint64_t)context->start);
    hash = hash_number(hash, (uint64_t)context->length);
    hash = flp_hash(hash, flp_bytes_of(kanzi_text_at(dump, context->name)));
    return flp_hash(hash, flp_bytes_of(kanzi_text_at(dump, context->values.at[FLP_KEY_URL]))) | 1;
}

/* Any launch may have such a one. */
static bool is_blank(const struct kanzi_context *context)
{
    return context->start == 0 && context->length <= 0;
}

uint64_t flp_kanzi_launch_of(const struct kanzi_dump *dump)
{
    for (size_t i = 0; i < dump->contexts.count; i++)
        if (!is_blank(&dump->contexts.at[i]))
            return fingerprint_of(dump, &dump->contexts.at[i]);
    return 0;
}

static enum flp_status claim_contexts(struct files *files, const struct kanzi_dump *dump,
                                      struct flp_error *err)
{
    const size_t self = files->list.count + 1;
    for (size_t i = 0; i < dump->contexts.count; i++) {
        const struct kanzi_context *context = &dump->contexts.at[i];
        if (is_blank(context))
            continue;
        struct flp_map_entry *owner = flp_map_insert(&files->owners, fingerprint_of(dump, context));
        if (!owner)
            return flp_fail_memory(err);
        if (owner->index && owner->index < self)
            return flp_fail(err, FLP_ERR_FORMAT,
                            "%.180s: it repeats contexts of %.180s, which would count twice; "
                            "give one dump of a launch, or join its dumps into one file",
                            dump->path, files->list.at[owner->index - 1].path);
        owner->index = self;
    }
    return FLP_OK;
}

enum flp_status flp_kanzi_files_add(struct flp_import *import, struct kanzi_dump *dump,
                                    struct flp_error *err)
{
    if (!import->state)
        import->state = calloc(1, sizeof(struct files));
    struct files *files = import->state;
    if (!files || !flp_array_reserve(&files->list, files->list.count + 1))
        return flp_fail_memory(err);
    const enum flp_status status = claim_contexts(files, dump, err);
    if (status != FLP_OK)
        return status;
    char *path = strdup(dump->path);
    if (!path)
        return flp_fail_memory(err);
    dump->path = path;
    files->list.at[files->list.count++] = (struct file){ path, *dump };
    *dump = (struct kanzi_dump){ 0 };
    return FLP_OK;
}

enum flp_status flp_kanzi_files_deliver(struct flp_import *import, struct flp_error *err)
{
    const struct files *files = import->state;
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < files->list.count; i++) {
        if (i > 0)
            status = flp_consume_break(import->out, 0, err);
        if (status == FLP_OK)
            status = flp_kanzi_deliver(&files->list.at[i].dump, import, err);
    }
    return status;
}

void flp_kanzi_files_free(void *state)
{
    struct files *files = state;
    for (size_t i = 0; i < files->list.count; i++) {
        flp_kanzi_dump_free(&files->list.at[i].dump);
        free(files->list.at[i].path);
    }
    free(files->list.at);
    flp_map_free(&files->owners);
    free(files);
}
