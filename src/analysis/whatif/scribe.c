#include "analysis/whatif/scribe.h"

#include "analysis/whatif/change.h"
#include "model/features.h"

#include <stdlib.h>

void flp_pen_open_turn(const struct flp_pen *pen)
{
    struct flp_turn *turn = &pen->actor->turns.at[pen->actor->turns.count - 1];
    turn->first_op = (uint32_t)pen->actor->ops.count;
    turn->fired = pen->now;
    pen->notes->has_output = false;
    pen->scribe->failed |= !flp_array_cover(&pen->actor->turns, flp_pen_turn(pen) + 2);
}

static bool add_actor(struct flp_scribe *scribe, const struct flp_event *event)
{
    const size_t index = scribe->actors.count;
    if (!flp_array_reserve(&scribe->script.actors, index + 1) ||
        !flp_array_cover(&scribe->actors, index))
        return false;
    struct flp_actor *actor = &scribe->script.actors.at[scribe->script.actors.count++];
    struct flp_noted_actor *notes = &scribe->actors.at[index];
    actor->track = event->track;
    actor->start = event->time;
    notes->beat = notes->waiting_from = FLP_UNKNOWN;
    notes->sending = notes->first_unsampled = FLP_NO_INDEX;
    /* What it tells of the past may reach back to the start of the trace. */
    if (event->kind == FLP_EVENT_WORKED)
        actor->start -=
            (int64_t)FLP_MIN(event->value, (uint64_t)(event->time - scribe->script.start));
    flp_activity_interrupt(&notes->activity, actor->start);
    return flp_array_cover(&actor->turns, 1) && flp_array_cover(&actor->lanes, 0) &&
           flp_array_cover(&notes->lanes, 0);
}

static bool is_pooled_call(const struct flp_catalog *catalog, const struct flp_event *event)
{
    return (event->kind == FLP_EVENT_BEGIN || event->kind == FLP_EVENT_UNTIMED) &&
           catalog->names.at[event->subject].traits.flags & FLP_NAME_POOLED;
}

/* A pooled stage is an actor of its own, and has its thread's events until another takes over. */
static uint32_t actor_for(struct flp_scribe *scribe, const struct flp_event *event)
{
    uint32_t *latest = flp_array_slot(&scribe->actor_on_track, event->track);
    const bool is_pooled = is_pooled_call(scribe->script.catalog, event);
    if (latest && *latest && !is_pooled)
        return *latest - 1;
    const uint64_t key =
        is_pooled ? flp_map_pair(1, event->subject) : flp_map_pair(0, event->track);
    struct flp_map_entry *entry = latest ? flp_map_insert(&scribe->actor_index, key) : NULL;
    if (!entry || (entry->index == 0 && !add_actor(scribe, event)))
        return FLP_NO_INDEX;
    if (entry->index == 0)
        entry->index = scribe->actors.count;
    scribe->script.actors.at[entry->index - 1].is_pooled = is_pooled;
    *latest = (uint32_t)entry->index;
    return *latest - 1;
}

static void write_begin(const struct flp_pen *pen, const struct flp_event *event, flp_ref item)
{
    flp_pen_end_idling(pen);
    flp_pen_write(pen,
                  (struct flp_op){ .kind = FLP_OP_BEGIN,
                                   .subject = event->subject,
                                   .item = item,
                                   .detail = (uint8_t)FLP_MIN(event->detail, FLP_SPAN_CLOSE) });
}

static void begin_span(const struct flp_pen *pen, const struct flp_event *event)
{
    const bool is_outermost = pen->notes->activity.open.count == 1;
    if (event->detail != FLP_SPAN_PROCESS && is_outermost &&
        pen->actor->turns.at[flp_pen_turn(pen)].inputs) {
        pen->notes->idle_ns = 0; /* it was waiting for the end of its input, or for a new format */
        flp_pen_open_turn(pen);
    }
    write_begin(pen, event, flp_pen_use(pen, event->item, event->subject));
}

static void end_span(const struct flp_pen *pen, const struct flp_span *span)
{
    struct flp_script_stage *stage = &pen->scribe->script.stages.at[span->stage];
    stage->calls_overlap |= stage->last_caller && stage->last_caller != pen->index + 1 &&
                            span->start < stage->last_call_end;
    stage->last_call_end = pen->now;
    stage->last_caller = pen->index + 1;
    flp_pen_write(pen, (struct flp_op){ .kind = FLP_OP_END, .subject = span->stage });
    flp_pen_touch(pen, span->item);
}

static void retell_span(const struct flp_pen *pen, const struct flp_event *event,
                        const struct flp_activity_step *step)
{
    struct flp_pen earlier = *pen;
    earlier.now = step->retold.start;
    flp_pen_expect(&earlier, event->item);
    write_begin(pen, event, FLP_NO_REF);
    flp_pen_pass(pen, step->retold);
    end_span(pen, &step->closed);
}

static void take_step(const struct flp_pen *pen, const struct flp_event *event)
{
    const size_t was_open = pen->notes->activity.open.count;
    struct flp_activity_step step;
    if (!flp_activity_apply(&pen->notes->activity, event, &step)) {
        pen->scribe->failed = true;
        return;
    }
    flp_pen_pass(pen, step.slice);
    if (event->kind == FLP_EVENT_WORKED)
        retell_span(pen, event, &step);
    else if (pen->notes->activity.open.count > was_open)
        begin_span(pen, event);
    for (size_t open = was_open; open > pen->notes->activity.open.count; open--)
        end_span(pen, &step.closed);
}

/* Even a wait of no length tells that a stage has a lock, or keeps time. One for the clock outside
 * its calls may be for something else, such as the end of the stream. */
static void note_wait(const struct flp_pen *pen, const struct flp_event *wait)
{
    const struct flp_span *span = flp_activity_top(&pen->notes->activity);
    struct flp_script_stage *stage = &pen->scribe->script.stages.at[wait->subject];
    stage->has_lock |= wait->detail == FLP_WAIT_LOCK;
    if (wait->detail != FLP_WAIT_CLOCK)
        return;
    stage->clock_waits++;
    stage->waits_in_calls |= span && span->stage == wait->subject && span->kind == FLP_SPAN_PROCESS;
}

static void take_event(const struct flp_pen *pen, const struct flp_event *event)
{
    switch (event->kind) {
    case FLP_EVENT_WAIT:
    case FLP_EVENT_WAITED:
        note_wait(pen, event);
        take_step(pen, event);
        break;
    case FLP_EVENT_BEGIN:
    case FLP_EVENT_END:
    case FLP_EVENT_WORKED:
    case FLP_EVENT_RESUME:
    case FLP_EVENT_GAP_BEGIN:
    case FLP_EVENT_GAP_END:
        take_step(pen, event);
        break;
    case FLP_EVENT_CPU:
    case FLP_EVENT_SCHEDULED:
        flp_pen_sample(pen, event);
        break;
    case FLP_EVENT_UNTIMED:
        pen->scribe->script.untimed_calls += event->detail == FLP_SPAN_PROCESS;
        flp_pen_catch_up(pen);
        flp_pen_use(pen, event->item, event->subject);
        break;
    default:
        flp_pen_follow(pen, event);
    }
}

static bool is_of_use(const struct flp_event *event)
{
    return event->kind <= FLP_EVENT_RELEASED || event->kind == FLP_EVENT_UNTIMED ||
           (event->kind >= FLP_EVENT_CPU && event->kind <= FLP_EVENT_GAP_END) ||
           event->kind == FLP_EVENT_SCHEDULED;
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_scribe *scribe = (struct flp_scribe *)self;
    struct flp_script *script = &scribe->script;
    scribe->failed |= !flp_array_cover(&script->stages, script->catalog->names.count - 1);
    for (const struct flp_event *event = events; event != events + count && !scribe->failed;
         event++) {
        script->start = FLP_MIN(script->start, event->time);
        script->end = event->time;
        scribe->has_broken |= event->kind == FLP_EVENT_BREAK;
        if (!is_of_use(event))
            continue;
        const uint32_t index = actor_for(scribe, event);
        if (index == FLP_NO_INDEX)
            return flp_fail_memory(err);
        take_event(&(struct flp_pen){ scribe, &script->actors.at[index], &scribe->actors.at[index],
                                      index, event->time },
                   event);
    }
    return scribe->failed ? flp_fail_memory(err) : FLP_OK;
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    (void)err;
    struct flp_script *script = &((struct flp_scribe *)self)->script;
    script->start = FLP_MIN(script->start, time);
    return FLP_OK;
}

void flp_scribe_init(struct flp_scribe *scribe, const struct flp_catalog *catalog)
{
    *scribe = (struct flp_scribe){ .consumer = { on_events, on_watermark, true, true, NULL },
                                   .script = { .catalog = catalog, .start = FLP_TIME_LIMIT - 1 },
                                   .free_item = FLP_NO_INDEX };
}

enum flp_status flp_scribe_finish(struct flp_scribe *scribe, struct flp_error *err)
{
    struct flp_script *script = &scribe->script;
    const char *cores = flp_catalog_metadata(script->catalog, FLP_FEATURE_CORES);
    script->cores = cores ? (uint32_t)FLP_MIN(strtoul(cores, NULL, 10), FLP_MAX_CORES) : 0;
    script->end = FLP_MAX(script->start, script->end);
    if (!scribe->failed)
        flp_scribe_leave_items(scribe);
    const bool ok = !scribe->failed &&
                    flp_array_cover(&script->stages, script->catalog->names.count - 1) &&
                    flp_scribe_infer_habits(scribe);
    return ok ? FLP_OK : flp_fail_memory(err);
}

void flp_scribe_free(struct flp_scribe *scribe)
{
    for (size_t i = 0; i < scribe->actors.count; i++) {
        free(scribe->actors.at[i].activity.open.at);
        free(scribe->actors.at[i].lanes.at);
        free(scribe->actors.at[i].insertions.at);
    }
    for (size_t i = 0; i < scribe->channels.count; i++) {
        free(scribe->channels.at[i].depths.at);
        flp_histogram_free(&scribe->channels.at[i].wakes);
    }
    struct flp_map *maps[] = { &scribe->actor_index,  &scribe->channel_index, &scribe->lane_index,
                               &scribe->output_index, &scribe->item_index,    &scribe->offloads };
    for (size_t i = 0; i < FLP_COUNT(maps); i++)
        flp_map_free(maps[i]);
    free(scribe->actors.at);
    free(scribe->channels.at);
    free(scribe->items.at);
    free(scribe->actor_on_track.at);
    free(scribe->open_offloads.at);
    flp_script_free(&scribe->script);
}
