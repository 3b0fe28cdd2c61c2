#include "formats/timeline/lanes.h"

#include <stdlib.h>

/* Above every id that Linux gives out. */
#define FIRST_INVENTED_ID 100000000

static uint32_t add_lane(struct flp_lanes *lanes, uint32_t track, uint32_t ordinal)
{
    const size_t id = FLP_MAX(lanes->all.count, 1);
    struct flp_timeline_lane *lane = flp_array_slot(&lanes->all, id);
    if (lane)
        *lane = (struct flp_timeline_lane){ .track = track, .ordinal = ordinal };
    return lane ? (uint32_t)id : 0;
}

uint32_t flp_lanes_own(struct flp_lanes *lanes, uint32_t track)
{
    struct flp_track_lanes *of_track = flp_array_slot(&lanes->tracks, track);
    if (of_track && !of_track->own)
        of_track->own = add_lane(lanes, track, 0);
    return of_track ? of_track->own : 0;
}

uint32_t flp_lanes_borrow(struct flp_lanes *lanes, uint32_t track)
{
    struct flp_track_lanes *of_track = flp_array_slot(&lanes->tracks, track);
    if (!of_track)
        return 0;
    const uint32_t lane = of_track->first_free;
    if (!lane)
        return add_lane(lanes, track, ++of_track->async_count);
    of_track->first_free = lanes->all.at[lane].next_free;
    return lane;
}

void flp_lanes_give_back(struct flp_lanes *lanes, uint32_t lane)
{
    struct flp_track_lanes *of_track = &lanes->tracks.at[lanes->all.at[lane].track];
    lanes->all.at[lane].next_free = of_track->first_free;
    of_track->first_free = lane;
}

static bool will_do(uint64_t id)
{
    return id > 0 && id < FIRST_INVENTED_ID;
}

static uint32_t invent(struct flp_lanes *lanes)
{
    return FIRST_INVENTED_ID + lanes->invented++;
}

static bool identify_process(struct flp_lanes *lanes, struct flp_timeline_lane *lane,
                             const struct flp_track *track)
{
    /* Processes without an id are told apart by name. */
    const uint64_t key = track->pid ? track->pid : flp_hash_key(flp_bytes_of(track->process));
    struct flp_map_entry *process = flp_map_insert(&lanes->processes, key);
    if (!process)
        return false;
    lane->leads_process = process->id == 0;
    if (lane->leads_process)
        process->id = will_do(track->pid) ? track->pid : invent(lanes);
    lane->pid = (uint32_t)process->id;
    return true;
}

bool flp_lanes_identify(struct flp_lanes *lanes, struct flp_timeline_lane *lane)
{
    const struct flp_track *track = &lanes->catalog->tracks.at[lane->track];
    lane->revision = lanes->catalog->revision;
    if (!identify_process(lanes, lane, track))
        return false;
    const uint64_t key = flp_map_pair(lane->pid, (uint32_t)track->tid);
    const bool keeps_id =
        !lane->ordinal && will_do(track->tid) && !flp_map_find(&lanes->threads, key);
    lane->tid = keeps_id ? (uint32_t)track->tid : invent(lanes);
    return !keeps_id || flp_map_insert(&lanes->threads, key);
}

void flp_lanes_free(struct flp_lanes *lanes)
{
    free(lanes->all.at);
    free(lanes->tracks.at);
    flp_map_free(&lanes->processes);
    flp_map_free(&lanes->threads);
}
