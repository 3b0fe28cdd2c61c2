#include "formats/pytorch/run.h"

#include "base/text.h"
#include "formats/pytorch/snippet.h"

#include <stdarg.h>
#include <stdio.h>

FLP_COLD struct flp_pt_sense flp_pt_learn(struct flp_pt_run *run, uint32_t symbol)
{
    const struct flp_bytes text = flp_te_text(&run->te, symbol);
    const struct flp_pt_sense sense = { (uint8_t)(flp_pt_category_named(text) + 1),
                                        (uint8_t)(flp_pt_meaning_named(text) + 1) };
    if (flp_pt_got(run, flp_array_cover(&run->senses, symbol)))
        run->senses.at[symbol] = sense;
    return sense;
}

void flp_pt_tell(struct flp_pt_run *run, uint32_t row, const struct flp_pt_terms *terms)
{
    const size_t known = run->talks.count;
    struct flp_pt_talk *talk = flp_keyed_get(&run->talks, (uint64_t)row + 1);
    if (!flp_pt_got(run, talk))
        return;
    if (run->talks.count > known)
        *talk =
            (struct flp_pt_talk){ *terms, .request = FLP_PT_NONE, .next_in_batch = FLP_PT_NONE };
    else
        flp_pt_fill_terms(&talk->terms, terms);
}

enum flp_status flp_pt_begin_trace(struct flp_pt_run *run, struct flp_error *err)
{
    if (run->traces.count == FLP_MAX_RANKS)
        return flp_fail(err, FLP_ERR_LIMIT, "more than %u traces", FLP_MAX_RANKS);
    const enum flp_status status = flp_te_begin_part(&run->te, err);
    if (status != FLP_OK)
        return status;
    struct flp_pt_trace *trace = flp_array_push(&run->traces);
    if (!trace)
        return flp_fail_memory(err);
    trace->host = FLP_PT_NONE;
    return FLP_OK;
}

void flp_pt_origin_init(struct flp_pt_run *run, struct flp_pt_origin *origin)
{
    const char *slash = strrchr(run->path, '/');
    *origin = (struct flp_pt_origin){
        .file_name = flp_text_copy(flp_text_prefix(slash ? slash + 1 : run->path, 200)),
        .pid = FLP_UNKNOWN,
        .rank = FLP_UNKNOWN,
        .first = FLP_UNKNOWN,
        .last = FLP_UNKNOWN,
    };
    flp_pt_got(run, origin->file_name);
}

void flp_pt_origin_free(struct flp_pt_origin *origin)
{
    free(origin->file_name);
    free(origin->groups.at);
}

static int64_t step_number(const struct flp_pt_run *run, uint32_t name)
{
    return flp_pt_number(flp_bytes_after(flp_te_text(&run->te, name), strlen("ProfilerStep#")));
}

void flp_pt_note_operator(struct flp_pt_run *run, struct flp_pt_origin *origin, uint32_t name)
{
    const enum flp_pt_meaning meaning = flp_pt_meaning(run, name);
    if (meaning != FLP_PT_MARKER && meaning != FLP_PT_GROUP_LIST)
        origin->operators += flp_te_mix(name, 0);
    if (meaning == FLP_PT_STEP &&
        (!origin->first_step || step_number(run, name) < step_number(run, origin->first_step)))
        origin->first_step = name;
}

void flp_pt_note_groups(struct flp_pt_run *run, struct flp_pt_origin *origin, struct flp_bytes list)
{
    struct flp_symbols *symbols = &run->te.listener.symbols;
    struct flp_cursor entries = flp_pt_items(list);
    for (struct flp_bytes entry; flp_pt_next_item(&entries, &entry);) {
        const struct flp_pt_group_terms group = flp_pt_group_terms_of(symbols, entry);
        if (flp_is_word(flp_te_text(&run->te, group.name), FLP_PT_DEFAULT_GROUP))
            run->overview.world_size = FLP_MAX(run->overview.world_size, group.size);
        else if (group.name)
            flp_pt_append(run, &origin->groups, group);
    }
}

void flp_pt_caveat(struct flp_pt_run *run, enum flp_pt_caveat kind, const char *format, ...)
{
    if (run->overview.caveats[kind].count++)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(run->overview.caveats[kind].sentence, sizeof run->overview.caveats[kind].sentence,
              format, arguments);
    va_end(arguments);
}

void flp_pt_set_metadata(struct flp_pt_run *run, const char *key, struct flp_bytes value)
{
    flp_pt_got(run,
               flp_catalog_set_metadata(run->te.catalog, flp_bytes_of(key), value, NULL) == FLP_OK);
}
