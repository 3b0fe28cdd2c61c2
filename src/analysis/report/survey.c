#include "analysis/report/survey.h"

#define NO_LANE UINT16_MAX

static int64_t since_start(const struct flp_surveyor *surveyor, int64_t time)
{
    return FLP_MAX(time - surveyor->walk.origin, 0);
}

/* Sets `*lane` to NO_LANE if there are too many. */
static bool find_lane(struct flp_survey *survey, uint32_t track, uint32_t stage, uint32_t *lane)
{
    struct flp_overview *overview = &survey->overview;
    const uint64_t key = flp_map_pair(track, stage);
    const struct flp_map_entry *known = flp_map_find(&overview->lanes.index, key);
    if (known || overview->lanes.count == FLP_SURVEY_LANES) {
        *lane = known ? (uint32_t)known->index : NO_LANE;
        survey->lacks_lanes |= !known;
        return true;
    }
    *lane = (uint32_t)overview->lanes.count;
    struct flp_overview_lane *added = flp_keyed_get(&overview->lanes, key);
    if (!added)
        return false;
    added->track = track;
    added->stage = stage;
    return true;
}

static bool identify(struct flp_surveyor *surveyor, struct flp_stop *stop)
{
    const bool is_async = stop->role == FLP_STOP_ASYNC_SPAN && stop->place;
    stop->handle = ++surveyor->last_id;
    return find_lane(surveyor->survey, is_async ? 0 : stop->track, is_async ? stop->place : 0,
                     &stop->lane);
}

/* The shape lies within whatever spans are open on the stop's track. */
static bool add_shape(struct flp_surveyor *surveyor, enum flp_shape_kind kind,
                      const struct flp_stop *stop, int64_t end)
{
    const size_t depth = surveyor->walk.tracks.at[stop->track].open.count;
    const struct flp_shape shape = {
        .start = since_start(surveyor, stop->start),
        .end = since_start(surveyor, end),
        .item = stop->item,
        .id = stop->handle,
        .place = stop->place,
        .lane = (uint16_t)stop->lane,
        .depth = stop->role == FLP_STOP_ASYNC_SPAN ? 0 : (uint16_t)depth,
        .kind = (uint8_t)kind,
        .reason = (uint8_t)FLP_MIN(stop->detail, UINT8_MAX),
    };
    return stop->lane == NO_LANE || flp_detail_add(&surveyor->survey->detail, &shape);
}

static bool on_opened(struct flp_walk_listener *self, struct flp_stop *span,
                      const struct flp_stop *parent)
{
    struct flp_surveyor *surveyor = (struct flp_surveyor *)self;
    if (parent) {
        span->handle = ++surveyor->last_id;
        span->lane = parent->lane;
    } else if (!identify(surveyor, span)) {
        return false;
    }
    if (span->lane == NO_LANE)
        return true;
    struct flp_overview_lane *lane = &surveyor->survey->overview.lanes.at[span->lane];
    if (span->role == FLP_STOP_UNTIMED_SPAN) {
        lane->untimed_stage = span->place;
        return add_shape(surveyor, FLP_SHAPE_UNTIMED_SPAN, span, span->start);
    }
    if (lane->open++ == 0)
        lane->since = since_start(surveyor, span->start);
    return true;
}

static bool on_closed(struct flp_walk_listener *self, const struct flp_stop *span, int64_t end,
                      int64_t self_ns)
{
    struct flp_surveyor *surveyor = (struct flp_surveyor *)self;
    struct flp_survey *survey = surveyor->survey;
    if (span->lane == NO_LANE)
        return true;
    struct flp_overview_lane *lane = &survey->overview.lanes.at[span->lane];
    if (--lane->open == 0)
        flp_overview_add(&survey->overview, span->lane, lane->since, since_start(surveyor, end), 1);
    if (self_ns == FLP_UNKNOWN)
        return add_shape(surveyor, FLP_SHAPE_CUT_SPAN, span, end);
    if (!surveyor->has_items && span->role == FLP_STOP_SPAN)
        flp_detail_offer(&survey->detail,
                         &(struct flp_focus){ .kind = FLP_FOCUS_SPAN,
                                              .start = since_start(surveyor, span->start),
                                              .end = since_start(surveyor, end),
                                              .weight = self_ns,
                                              .place = span->place });
    return add_shape(surveyor, FLP_SHAPE_SPAN, span, end);
}

static bool on_waited(struct flp_walk_listener *self, uint32_t track, const struct flp_slice *wait,
                      const struct flp_stop *within)
{
    struct flp_surveyor *surveyor = (struct flp_surveyor *)self;
    struct flp_stop stop = {
        .start = wait->start, .track = track, .place = wait->on, .detail = wait->reason
    };
    if (!identify(surveyor, &stop))
        return false;
    if (stop.lane == NO_LANE)
        return true;
    struct flp_overview *overview = &surveyor->survey->overview;
    /* So a reader tells that a thread stayed in a call whose end is not on record. */
    const bool is_in_call = !within && wait->reason == FLP_WAIT_OTHER && wait->on &&
                            wait->on == overview->lanes.at[stop.lane].untimed_stage;
    if (within || is_in_call)
        flp_overview_add(overview, stop.lane, since_start(surveyor, wait->start),
                         since_start(surveyor, wait->end), is_in_call ? 1 : -1);
    return add_shape(surveyor, is_in_call ? FLP_SHAPE_CUT_SPAN : FLP_SHAPE_WAIT, &stop, wait->end);
}

static bool on_gap(struct flp_walk_listener *self, uint32_t track, int64_t start, int64_t end,
                   int64_t lost)
{
    struct flp_surveyor *surveyor = (struct flp_surveyor *)self;
    struct flp_stop stop = { .start = start, .track = track };
    return lost == 0 ||
           (identify(surveyor, &stop) && add_shape(surveyor, FLP_SHAPE_GAP, &stop, end));
}

static bool on_marked(void *context, struct flp_stop *point)
{
    const enum flp_shape_kind kind = point->role == FLP_STOP_BIRTH  ? FLP_SHAPE_BIRTH
                                     : point->role == FLP_STOP_DROP ? FLP_SHAPE_DROP
                                                                    : FLP_SHAPE_ARRIVAL;
    return identify(context, point) && add_shape(context, kind, point, point->start);
}

static bool on_hopped(void *context, const struct flp_stop *from, const struct flp_stop *to)
{
    struct flp_surveyor *surveyor = context;
    const struct flp_event *event = surveyor->event;
    const int64_t now = since_start(surveyor, event->time);
    /* What a derivation moves is a parent. */
    const flp_item parent = from->item ? from->item : event->value;
    const struct flp_shape link = { .start = now,
                                    .end = now,
                                    .item = flp_event_is_derivation(event) ? parent : event->item,
                                    .id = to->handle,
                                    .from = from->handle,
                                    .kind = FLP_SHAPE_LINK };
    return flp_detail_add(&surveyor->survey->detail, &link);
}

/* A link to itself ties an item to the span of its birth, which may be its only stop. */
static bool anchor_birth(struct flp_surveyor *surveyor, flp_item item)
{
    const struct flp_stop *stop = flp_hops_last_stop(&surveyor->hops, item);
    return !stop || stop->item == item || on_hopped(surveyor, stop, stop);
}

void flp_surveyor_init(struct flp_surveyor *surveyor, const struct flp_catalog *catalog,
                       struct flp_survey *survey)
{
    *surveyor = (struct flp_surveyor){
        .listener = { on_opened, on_closed, on_waited, on_gap },
        .walk.listener = &surveyor->listener,
        .hops = { .catalog = catalog,
                  .hopped = on_hopped,
                  .marked = on_marked,
                  .context = surveyor },
        .survey = survey,
    };
}

bool flp_surveyor_take(struct flp_surveyor *surveyor, const struct flp_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        surveyor->event = &events[i];
        if (!flp_walk_take(&surveyor->walk, &events[i]) ||
            !flp_hops_take(&surveyor->hops, &surveyor->walk, &events[i]) ||
            (events[i].kind == FLP_EVENT_BORN && !anchor_birth(surveyor, events[i].item)))
            return false;
    }
    return true;
}

void flp_surveyor_consider(struct flp_surveyor *surveyor, const struct flp_journey *journey)
{
    surveyor->has_items = true;
    flp_detail_offer(&surveyor->survey->detail,
                     &(struct flp_focus){ .kind = FLP_FOCUS_ITEM,
                                          .start = journey->born,
                                          .end = flp_journey_arrival(journey),
                                          .weight = journey->latency,
                                          .place = journey->source,
                                          .item = journey->id,
                                          .number = journey->number });
}

bool flp_surveyor_finish(struct flp_surveyor *surveyor)
{
    struct flp_survey *survey = surveyor->survey;
    survey->end = since_start(surveyor, surveyor->walk.now);
    flp_overview_reach(&survey->overview, survey->end);
    return flp_walk_finish(&surveyor->walk) && flp_detail_finish(&survey->detail);
}

void flp_surveyor_free(struct flp_surveyor *surveyor)
{
    flp_hops_free(&surveyor->hops);
    flp_walk_free(&surveyor->walk);
}

void flp_survey_free(struct flp_survey *survey)
{
    flp_keyed_free(&survey->overview.lanes);
    flp_detail_free(&survey->detail);
}
