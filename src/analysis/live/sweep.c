#include "analysis/live/sweep.h"

static bool went_before(const struct flp_catalog *catalog, const struct flp_places *places,
                        uint32_t id, int64_t time)
{
    return catalog->names.at[id].is_abandoned && places->at[id].active < time;
}

static void sweep_async_spans(struct flp_usage *usage, const struct flp_catalog *catalog,
                              int64_t too_old)
{
    struct flp_map *open = &usage->async_spans;
    for (size_t slot = 0; slot < open->capacity;) {
        struct flp_async_span *span = open->slots[slot].pointer;
        if (!span || (span->start >= too_old && !catalog->names.at[span->stage].is_abandoned)) {
            slot++;
            continue;
        }
        usage->stages.at[span->stage].async.open--;
        usage->tracks.at[span->track].async_open--;
        free(span);
        flp_map_remove(open, &open->slots[slot]);
    }
}

static bool has_lost_a_source(const struct flp_live_item *item, const struct flp_catalog *catalog,
                              const struct flp_places *places, int64_t long_gone)
{
    for (uint32_t i = 0; i < item->strand_count; i++)
        if (went_before(catalog, places, item->strands[i].origin->source, long_gone))
            return true;
    return false;
}

void flp_sweep_unfinished(struct flp_summarizer *summarizer, const struct flp_places *places,
                          int64_t too_old, int64_t long_gone)
{
    const struct flp_catalog *catalog = summarizer->catalog;
    struct flp_lineage *lineage = &summarizer->flow.lineage;
    sweep_async_spans(&summarizer->usage, catalog, too_old);
    for (size_t i = 0; i < summarizer->counters.count; i++)
        if (catalog->names.at[summarizer->counters.at[i].key].is_abandoned)
            summarizer->counters.at[i] = (struct flp_counter_row){ 0 };
    for (size_t slot = 0; slot < lineage->items.capacity;) {
        struct flp_live_item *item = lineage->items.slots[slot].pointer;
        if (item && has_lost_a_source(item, catalog, places, long_gone)) {
            flp_lineage_end(lineage, item, FLP_FATE_IN_FLIGHT);
            continue;
        }
        if (item && catalog->names.at[item->stream].is_abandoned) {
            item->stream = 0;
            item->is_queued = false;
        }
        slot++;
    }
}

static bool retire_tracks(struct flp_catalog *catalog, struct flp_usage *usage, int64_t before)
{
    for (uint32_t id = 1; id < usage->tracks.count; id++) {
        struct flp_track_usage *track = &usage->tracks.at[id];
        if (!track->ended || track->ended >= before || track->async_open)
            continue;
        if (!flp_catalog_retire_track(catalog, id))
            return false;
        free(track->activity.open.at);
        *track = (struct flp_track_usage){ 0 };
    }
    return true;
}

bool flp_sweep_catalog(struct flp_catalog *catalog, struct flp_usage *usage,
                       struct flp_places *places, int64_t window_start, int64_t long_gone)
{
    for (uint32_t id = 1; id < places->count; id++) {
        if (!went_before(catalog, places, id, long_gone))
            continue;
        if (!flp_catalog_retire_name(catalog, id))
            return false;
        usage->stages.at[id] = (struct flp_stage_usage){ 0 };
        places->at[id] = (struct flp_place_notes){ 0 };
    }
    return retire_tracks(catalog, usage, window_start);
}
