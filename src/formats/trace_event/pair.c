/* Matches beginnings with ends in time order, and nests the spans. */
#include "formats/trace_event/run.h"

#include <stdlib.h>

struct open_rows {
    FLP_ARRAY(uint32_t) rows;
};

/* Each map leads from a key to the latest row that is open under it. */
struct pairing {
    struct flp_te_run *run;
    struct open_rows *threads;
    struct flp_map async_by_id, async_by_name;
};

static uint32_t latest_under(const struct flp_map *map, uint64_t key)
{
    const struct flp_map_entry *entry = flp_map_find(map, key);
    return entry ? (uint32_t)entry->index : FLP_TE_NONE;
}

static bool set_latest(struct flp_map *map, uint64_t key, uint32_t row)
{
    struct flp_map_entry *entry = flp_map_insert(map, key);
    if (entry && row == FLP_TE_NONE)
        flp_map_remove(map, entry);
    else if (entry)
        entry->index = row;
    return entry != NULL;
}

static bool begin_span(struct pairing *pairing, uint32_t row)
{
    struct flp_spans *rows = &pairing->run->rows;
    uint32_t *slot = flp_array_push(&pairing->threads[rows->track[row]].rows);
    if (slot)
        *slot = row;
    rows->kind[row] = FLP_TE_SPAN;
    pairing->run->oddities[FLP_TE_UNCLOSED]++;
    return slot != NULL;
}

/* An end closes the innermost span, whatever its name. */
static void end_span(struct pairing *pairing, uint32_t row)
{
    struct flp_te_run *run = pairing->run;
    struct flp_spans *rows = &run->rows;
    struct open_rows *open = &pairing->threads[rows->track[row]];
    if (open->rows.count == 0) {
        run->oddities[FLP_TE_STRAY_END]++;
        return;
    }
    const uint32_t begun = open->rows.at[--open->rows.count];
    rows->end[begun] = rows->start[row];
    rows->data[begun] = flp_te_chain_attributes(run, rows->data[begun], rows->data[row]);
    rows->kind[row] = FLP_TE_NOTHING;
    run->oddities[FLP_TE_UNCLOSED]--;
}

static struct flp_te_async_mark *mark_of(const struct flp_te_run *run, uint32_t row)
{
    return &run->async_marks.at[run->rows.data[row]];
}

static uint64_t async_key(const struct flp_te_run *run, uint32_t row, bool by_name)
{
    const uint32_t name = by_name ? run->rows.name[row] : 0;
    return flp_te_key_in_group(run, row, flp_te_mix(mark_of(run, row)->key, name));
}

static bool begin_async(struct pairing *pairing, uint32_t row)
{
    struct flp_te_run *run = pairing->run;
    const uint64_t id = async_key(run, row, false), name = async_key(run, row, true);
    mark_of(run, row)->below = latest_under(&pairing->async_by_id, id);
    mark_of(run, row)->namesake_below = latest_under(&pairing->async_by_name, name);
    run->rows.end[row] = FLP_SPAN_UNENDED;
    return set_latest(&pairing->async_by_id, id, row) &&
           set_latest(&pairing->async_by_name, name, row);
}

/* An end closes the innermost span of its id and name, or of its id if it has no name. Each span is
 * on a stack for either, and the one that it was not taken from drops it when it comes to the top.
 */
static bool end_async(struct pairing *pairing, uint32_t row)
{
    struct flp_te_run *run = pairing->run;
    const bool by_name = run->rows.name[row] != 0;
    struct flp_map *map = by_name ? &pairing->async_by_name : &pairing->async_by_id;
    const uint64_t key = async_key(run, row, by_name);
    uint32_t top = latest_under(map, key);
    bool found = false;
    while (top != FLP_TE_NONE && !found) {
        struct flp_te_async_mark *begun = mark_of(run, top);
        found = run->rows.end[top] == FLP_SPAN_UNENDED;
        if (found) {
            run->rows.end[top] = run->rows.start[row];
            begun->attributes =
                flp_te_chain_attributes(run, begun->attributes, mark_of(run, row)->attributes);
        }
        top = by_name ? begun->namesake_below : begun->below;
    }
    run->oddities[FLP_TE_STRAY_ASYNC_END] += !found;
    run->rows.kind[row] = FLP_TE_NOTHING;
    return set_latest(map, key, top);
}

static bool pair_spans(struct pairing *pairing)
{
    struct flp_te_run *run = pairing->run;
    struct flp_spans *rows = &run->rows;
    bool ok = true;
    for (size_t i = 0; ok && i < rows->count; i++) {
        const uint32_t row = rows->order[i];
        if (rows->kind[row] == FLP_TE_BEGIN)
            ok = begin_span(pairing, row);
        else if (rows->kind[row] == FLP_TE_END)
            end_span(pairing, row);
        else if (rows->kind[row] == FLP_TE_ASYNC_BEGIN)
            ok = begin_async(pairing, row);
        else if (rows->kind[row] == FLP_TE_ASYNC_END)
            ok = end_async(pairing, row);
    }
    for (uint32_t row = 0; run->async_marks.count && row < rows->count; row++) {
        if (rows->kind[row] == FLP_TE_ASYNC_BEGIN) {
            rows->data[row] = mark_of(run, row)->attributes;
            rows->kind[row] = FLP_TE_ASYNC | FLP_SPAN_DETACHED;
        }
    }
    return ok;
}

bool flp_te_pair(struct flp_te_run *run, const bool *yields)
{
    const size_t thread_count = run->threads.count;
    struct pairing pairing = { .run = run,
                               .threads = calloc(thread_count + 1, sizeof *pairing.threads) };
    const bool ok = pairing.threads && flp_spans_sort(&run->rows) && pair_spans(&pairing) &&
                    flp_spans_nest(&run->rows, thread_count, yields);
    for (size_t i = 0; pairing.threads && i < thread_count; i++)
        free(pairing.threads[i].rows.at);
    free(pairing.threads);
    flp_map_free(&pairing.async_by_id);
    flp_map_free(&pairing.async_by_name);
    return ok;
}
