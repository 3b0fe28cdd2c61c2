#include "formats/chakra/teller.h"

#include "model/execution.h"

#include <inttypes.h>
#include <stdlib.h>

void flp_et_flush(struct et_teller *teller)
{
    if (teller->status == FLP_OK && teller->count)
        teller->status =
            teller->out->events(teller->out, teller->batch, teller->count, teller->err);
    teller->count = 0;
}

void flp_et_out_of_memory(struct et_teller *teller)
{
    if (teller->status == FLP_OK)
        teller->status = flp_fail_memory(teller->err);
}

uint32_t flp_et_declare(struct et_teller *teller, enum flp_name_kind kind, struct flp_bytes name)
{
    uint32_t id = 0;
    if (teller->status == FLP_OK)
        teller->status = flp_catalog_declare(
            teller->run->catalog, &(struct flp_declaration){ .kind = kind, .name = name }, &id,
            teller->err);
    return id;
}

/* "rank 3 stream 7", and then "rank 3 stream 7 (2)". */
static FLP_COLD uint32_t add_track(struct et_teller *teller, const struct et_thread *thread,
                                   uint32_t lane)
{
    struct flp_catalog *catalog = teller->run->catalog;
    const struct et_graph *graph = &teller->run->graphs.at[thread->graph];
    char process[64], name[128];
    int size = snprintf(process, sizeof process, "rank %" PRIu32, graph->rank);
    if (thread->process != FLP_UNKNOWN)
        snprintf(process + size, sizeof process - (size_t)size, " %s %" PRId64,
                 thread->is_host ? "process" : "device", thread->process);
    if (thread->id == FLP_UNKNOWN)
        size = snprintf(name, sizeof name, "%s %s", process, thread->is_host ? "host" : "device");
    else
        size = snprintf(name, sizeof name, "%s %s %" PRId64, process,
                        thread->is_host ? "thread" : "stream", thread->id);
    if (lane > 1)
        snprintf(name + size, sizeof name - (size_t)size, " (%" PRIu32 ")", lane);
    uint32_t track = 0;
    if (teller->status == FLP_OK && catalog->tracks.count == FLP_MAX_TRACKS)
        teller->status = flp_fail(teller->err, FLP_ERR_LIMIT,
                                  "%.256s: more than %u nodes would run at the same time",
                                  graph->path, FLP_MAX_TRACKS - 1);
    if (teller->status == FLP_OK)
        teller->status =
            flp_catalog_set_track(catalog, &track, 0, (uint64_t)FLP_MAX(thread->id, 0),
                                  flp_bytes_of(name), flp_bytes_of(process), teller->err);
    if (teller->status == FLP_OK)
        flp_catalog_place_track(catalog, track, graph->rank,
                                FLP_TRACK_UNORDERED | (thread->is_host ? 0 : FLP_TRACK_DEVICE));
    return track;
}

static uint32_t borrow_track(struct et_teller *teller, uint32_t symbol)
{
    struct et_lanes *lanes = &teller->lanes.at[symbol];
    if (lanes->free.count)
        return flp_heap_pop(&lanes->free).index;
    const struct et_thread thread = et_thread_of(teller->run, symbol);
    const uint32_t track = add_track(teller, &thread, ++lanes->count);
    if (flp_array_cover(&teller->threads, track))
        teller->threads.at[track] = symbol;
    else
        flp_et_out_of_memory(teller);
    return track;
}

static void give_back_track(struct et_teller *teller, uint32_t track)
{
    if (teller->status == FLP_OK &&
        !flp_heap_push(&teller->lanes.at[teller->threads.at[track]].free, track, track))
        flp_et_out_of_memory(teller);
}

static void end_spans_until(struct et_teller *teller, int64_t time)
{
    while (teller->ends.count && teller->ends.at[0].key <= time) {
        const struct flp_heap_entry end = flp_heap_pop(&teller->ends);
        teller->time = end.key;
        teller->track = end.index;
        et_emit(teller, FLP_EVENT_END, 0, 0, 0);
        give_back_track(teller, end.index);
    }
}

static void tell_fact(struct et_teller *teller, enum flp_fact fact, int64_t value)
{
    if (value != FLP_UNKNOWN)
        et_emit(teller, FLP_EVENT_FACT, 0, (uint64_t)value, fact);
}

static void tell_exchange(struct et_teller *teller, const struct et_exchange *exchange)
{
    tell_fact(teller, FLP_FACT_OPERATION, exchange->operation);
    tell_fact(teller, FLP_FACT_BYTES, exchange->bytes);
    tell_fact(teller, FLP_FACT_PEER, exchange->peer);
    tell_fact(teller, FLP_FACT_TAG, exchange->tag);
    if (exchange->group)
        et_emit(teller, FLP_EVENT_FACT,
                flp_et_declare(teller, FLP_NAME_KEY,
                               flp_symbol_text(&teller->run->groups, exchange->group)),
                0, FLP_FACT_GROUP);
}

static void tell_node(struct et_teller *teller, uint32_t index)
{
    const struct et_run *run = teller->run;
    const struct et_row *row = &run->rows.at[index];
    const int64_t start = (int64_t)row->start_us * FLP_US;
    end_spans_until(teller, start);
    teller->time = start;
    teller->track = borrow_track(teller, row->thread);
    et_emit(teller, row->is_untimed ? FLP_EVENT_UNTIMED : FLP_EVENT_BEGIN,
            teller->stage_ids.at[row->stage], FLP_KNOWN_START, FLP_SPAN_PROCESS);
    et_emit(teller, FLP_EVENT_NODE, 0, row->id, row->role);
    for (uint32_t dep = row->first_dep, end = et_deps_end(run, index); dep < end; dep++)
        et_emit(teller, FLP_EVENT_LINK, 0, run->deps.at[dep],
                dep < row->first_data_dep ? FLP_LINK_CONTROL : FLP_LINK_DATA);
    if (row->role == FLP_NODE_EXCHANGE)
        tell_exchange(teller, &run->exchanges.at[row->exchange]);
    if (run->keeps_records)
        flp_et_tell_attributes(teller, index);
    if (row->is_untimed)
        give_back_track(teller, teller->track);
    else if (!flp_heap_push(&teller->ends, start + (int64_t)row->duration_us * FLP_US,
                            teller->track))
        flp_et_out_of_memory(teller);
}

/* A rank without nodes gets a track too, which is all that tells of it. */
static void tell_graph(struct et_teller *teller, uint32_t index)
{
    const struct et_graph *graph = &teller->run->graphs.at[index];
    if (graph->first_row < graph->end_row) {
        teller->track = borrow_track(teller, teller->run->rows.at[graph->first_row].thread);
        give_back_track(teller, teller->track);
    } else {
        teller->track =
            add_track(teller, &(struct et_thread){ FLP_UNKNOWN, FLP_UNKNOWN, index, 0 }, 1);
    }
    if (teller->run->keeps_records)
        flp_et_tell_header(teller, graph);
}

static void declare_stages(struct et_teller *teller)
{
    const struct flp_symbols *names = &teller->run->stages.names;
    if (!flp_array_cover(&teller->stage_ids, names->entries.count) ||
        !flp_array_cover(&teller->lanes, teller->run->threads.entries.count))
        flp_et_out_of_memory(teller);
    for (uint32_t symbol = 1; symbol < teller->stage_ids.count; symbol++)
        teller->stage_ids.at[symbol] =
            flp_et_declare(teller, FLP_NAME_STAGE, flp_symbol_text(names, symbol));
}

static void free_teller(struct et_teller *teller)
{
    for (size_t i = 0; i < teller->lanes.count; i++)
        free(teller->lanes.at[i].free.at);
    free(teller->lanes.at);
    free(teller->threads.at);
    free(teller->ends.at);
    free(teller->stage_ids.at);
    free(teller->key_ids.at);
    flp_symbols_free(&teller->keys);
    flp_buffer_free(&teller->text);
}

enum flp_status flp_et_tell(struct et_run *run, const struct et_turn *order,
                            struct flp_consumer *out, struct flp_error *err)
{
    struct et_teller teller = { .run = run, .out = out, .err = err };
    teller.time = run->rows.count ? (int64_t)order[0].key * FLP_US : 0;
    declare_stages(&teller);
    for (uint32_t i = 0; teller.status == FLP_OK && i < run->graphs.count; i++)
        tell_graph(&teller, i);
    for (size_t i = 0; teller.status == FLP_OK && i < run->rows.count; i++)
        tell_node(&teller, order[i].row);
    end_spans_until(&teller, FLP_TIME_LIMIT);
    flp_et_flush(&teller);
    free_teller(&teller);
    return teller.status;
}
