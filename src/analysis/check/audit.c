#include "analysis/check/audit.h"

#include "analysis/summary/lineage.h"
#include "base/units.h"
#include "model/features.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const struct flp_rule lost_events = {
    .name = "lost_events",
    .severity = FLP_FAULT,
    .title = "events lost while recording",
    .advice = "Counts and totals leave them out. A larger `record --pool` makes more room.",
};
static const struct flp_rule endless_gap = {
    .name = "endless_gap",
    .severity = FLP_FAULT,
    .title = "threads that were still losing events at the end",
    .advice = "How many they lost is unknown. A larger `record --pool` makes more room.",
};
static const struct flp_rule stray_end = {
    .name = "stray_end",
    .severity = FLP_FAULT,
    .title = "ends with no span to close",
    .advice = "Look for a path that ends a span twice, or skips its beginning.",
    .repair = "drops them.",
};
static const struct flp_rule unfinished_span = {
    .name = "unfinished_span",
    .severity = FLP_NOTE,
    .title = "spans that never end",
    .advice = "They count as no call. Unless the program was stopped in them, an end is missing.",
};
static const struct flp_rule too_deep = {
    .name = "too_deep",
    .severity = FLP_FAULT,
    .title = "spans nested too deep to count",
    .advice = "Look for a span that is begun and never ended.",
};
static const struct flp_rule unsent_item = {
    .name = "unsent_item",
    .severity = FLP_FAULT,
    .title = "items received from a stream that they were not sent to",
    .advice = "Call flp_send() with the same stream, before the consumer can see the item.",
};
static const struct flp_rule unknown_item = {
    .name = "unknown_item",
    .severity = FLP_FAULT,
    .title = "items used before their birth or after their end",
    .advice = "An item ends once. To send it two ways, derive an item for each.",
};
static const struct flp_rule reborn_item = {
    .name = "reborn_item",
    .severity = FLP_FAULT,
    .title = "items born again while in flight",
    .advice = "Each item needs an id of its own.",
};
static const struct flp_rule patchy_item = {
    .name = "patchy_item",
    .severity = FLP_NOTE,
    .title = "uses of items whose birth or sending is not on record",
    .advice = "This format does not say where it left events out. Such an item may join no path.",
};
static const struct flp_rule unended_item = {
    .name = "unended_item",
    .severity = FLP_NOTE,
    .title = "items still in flight at the end",
    .advice =
        "Unless the trace stops before the pipeline did, something that ends them is missing.",
};
static const struct flp_rule items_pile_up = {
    .name = "items_pile_up",
    .severity = FLP_NOTE,
    .title = "items given up because too many were in flight",
    .advice = "Look for items that are never done, dropped or released.",
};

/* An item's entry: where it was last seen, and whether it is waiting in that stream. */
#define IN_STREAM (UINT64_C(1) << 32)

static struct flp_mention name_of(const struct flp_audit *audit, uint32_t id)
{
    return flp_mention_name(audit->catalog->names.at[id].name);
}

static struct flp_mention thread_of(const struct flp_audit *audit, uint32_t id)
{
    const struct flp_track *track = &audit->catalog->tracks.at[id];
    return *track->name ? flp_mention_name(track->name) : flp_mention_node(track->tid, "");
}

/* "at 1.20 s on thread `queue0:src`" */
static struct flp_mention whereabouts(const struct flp_audit *audit, int64_t time, uint32_t track)
{
    struct flp_mention mention;
    snprintf(mention.text, sizeof mention.text, "at %.16s%s%.70s",
             flp_show_ns(time - audit->origin).text, track ? " on thread " : "",
             track ? thread_of(audit, track).text : "");
    return mention;
}

void flp_audit_report(const struct flp_audit *audit, struct flp_findings *findings,
                      const struct flp_rule *rule, uint64_t count, const struct flp_event *event)
{
    flp_findings_add(findings, rule, count, FLP_WHOLE_TRACE, "%s",
                     whereabouts(audit, event->time, event->track).text);
}

static void report_item(struct flp_audit *audit, const struct flp_rule *rule, flp_item item,
                        const char *what, const struct flp_event *event)
{
    if (audit->has_losses)
        return;
    if (flp_catalog_metadata(audit->catalog, FLP_FEATURE_LOSSES))
        rule = &patchy_item;
    flp_findings_add(audit->findings, rule, 1, FLP_WHOLE_TRACE, "item %" PRIu64 " is %s%s%s %s",
                     item, what, event->subject ? " " : "",
                     event->subject ? name_of(audit, event->subject).text : "",
                     whereabouts(audit, event->time, event->track).text);
}

static void forget_items(struct flp_audit *audit)
{
    flp_map_free(&audit->items);
    audit->items_lapsed = true;
}

static bool begin_item(struct flp_audit *audit, flp_item item, uint32_t place)
{
    if (audit->items.count >= FLP_MAX_ITEMS_IN_FLIGHT) {
        flp_findings_count(audit->findings, &items_pile_up, audit->items.count);
        forget_items(audit);
    }
    struct flp_map_entry *entry = flp_map_insert(&audit->items, item);
    if (entry)
        entry->id = place;
    return entry != NULL;
}

static struct flp_map_entry *find_item(struct flp_audit *audit, flp_item item, const char *what,
                                       const struct flp_event *event)
{
    struct flp_map_entry *entry = flp_map_find(&audit->items, item);
    if (!entry && item && !audit->items_lapsed)
        report_item(audit, &unknown_item, item, what, event);
    return entry;
}

static bool take_birth(struct flp_audit *audit, const struct flp_event *event)
{
    if (flp_map_find(&audit->items, event->item))
        report_item(audit, &reborn_item, event->item, "born again at", event);
    audit->items_begun++;
    return begin_item(audit, event->item, event->subject);
}

static bool take_derivation(struct flp_audit *audit, const struct flp_event *event)
{
    const struct flp_map_entry *parent = find_item(audit, event->value, "made a parent", event);
    if (flp_map_find(&audit->items, event->item))
        return true;
    audit->items_begun++;
    return begin_item(audit, event->item, parent ? (uint32_t)parent->id : 0);
}

static void take_move(struct flp_audit *audit, const struct flp_event *event)
{
    const bool is_sent = event->kind == FLP_EVENT_SENT;
    const char *what = is_sent ? "sent to" : "received from";
    struct flp_map_entry *item = find_item(audit, event->item, what, event);
    if (item && !is_sent && item->id != (IN_STREAM | event->subject))
        report_item(audit, &unsent_item, event->item, what, event);
    if (item)
        item->id = (is_sent ? IN_STREAM : 0) | event->subject;
}

static void take_ending(struct flp_audit *audit, const struct flp_event *event)
{
    const char *what = event->kind == FLP_EVENT_DONE      ? "done at"
                       : event->kind == FLP_EVENT_DROPPED ? "dropped at"
                                                          : "released";
    struct flp_map_entry *item = find_item(audit, event->item, what, event);
    if (item)
        flp_map_remove(&audit->items, item);
}

static bool follow_item(struct flp_audit *audit, const struct flp_event *event)
{
    if (event->kind == FLP_EVENT_BORN)
        return take_birth(audit, event);
    if (flp_event_is_derivation(event))
        return take_derivation(audit, event);
    if (event->kind == FLP_EVENT_SENT || event->kind == FLP_EVENT_RECEIVED)
        take_move(audit, event);
    else if (flp_event_ends_item(event))
        take_ending(audit, event);
    return true;
}

static bool begin_async(struct flp_audit *audit, const struct flp_event *event)
{
    struct flp_map_entry *entry =
        event->value ? flp_map_insert(&audit->async_spans, event->value) : NULL;
    if (entry)
        entry->id = event->subject;
    return entry || !event->value;
}

static void end_async(struct flp_audit *audit, const struct flp_event *event)
{
    struct flp_map_entry *entry = flp_map_find(&audit->async_spans, event->value);
    if (entry)
        flp_map_remove(&audit->async_spans, entry);
    audit->is_stray = !entry && event->value && !audit->has_losses && !audit->breaks;
}

static void end_track(struct flp_audit *audit, uint32_t id)
{
    struct flp_activity *activity = &audit->tracks.at[id].activity;
    for (size_t i = 0; i < activity->open.count; i++)
        flp_findings_add(audit->findings, &unfinished_span, 1, FLP_WHOLE_TRACE, "%s, begun %s",
                         name_of(audit, activity->open.at[i].stage).text,
                         whereabouts(audit, activity->open.at[i].start, id).text);
    free(activity->open.at);
    *activity = (struct flp_activity){ 0 };
}

/* A gap that ends on no track ends on all. */
static void take_gap(struct flp_audit *audit, const struct flp_event *event)
{
    const bool begins = event->kind == FLP_EVENT_GAP_BEGIN;
    audit->has_losses = true;
    audit->tracks.at[event->track].in_gap = begins;
    for (size_t i = 0; !begins && event->track == 0 && i < audit->tracks.count; i++)
        audit->tracks.at[i].in_gap = false;
    if (!begins && event->value)
        flp_audit_report(audit, audit->findings, &lost_events, event->value, event);
}

static bool follow_spans(struct flp_audit *audit, const struct flp_event *event)
{
    switch (event->kind) {
    case FLP_EVENT_BEGIN:
    case FLP_EVENT_WORKED:
    case FLP_EVENT_UNTIMED:
        audit->spans++;
        break;
    case FLP_EVENT_ASYNC_BEGIN:
        audit->spans++;
        return begin_async(audit, event);
    case FLP_EVENT_ASYNC_END:
        end_async(audit, event);
        break;
    case FLP_EVENT_GAP_BEGIN:
    case FLP_EVENT_GAP_END:
        take_gap(audit, event);
        break;
    case FLP_EVENT_TRACK_END:
        end_track(audit, event->track);
        break;
    case FLP_EVENT_BREAK:
        audit->breaks++;
        flp_map_free(&audit->async_spans);
        forget_items(audit);
        break;
    default:
        break;
    }
    return true;
}

void flp_audit_reach(struct flp_audit *audit, int64_t time)
{
    audit->origin = audit->started ? FLP_MIN(audit->origin, time) : time;
    audit->started = true;
}

bool flp_audit_take(struct flp_audit *audit, const struct flp_event *event)
{
    flp_audit_reach(audit, event->time);
    struct flp_audit_track *track = flp_array_slot(&audit->tracks, event->track);
    if (track && track->breaks != audit->breaks) {
        flp_activity_interrupt(&track->activity, 0);
        track->breaks = audit->breaks;
    }
    struct flp_activity_step step;
    if (!track || !flp_activity_apply(&track->activity, event, &step))
        return false;
    audit->is_stray = step.outcome == FLP_SPAN_STRAY_END;
    if (!follow_spans(audit, event))
        return false;
    if (audit->is_stray || step.outcome == FLP_SPAN_TOO_DEEP)
        flp_audit_report(audit, audit->findings, audit->is_stray ? &stray_end : &too_deep, 1,
                         event);
    return !event->item || follow_item(audit, event);
}

void flp_audit_finish(struct flp_audit *audit)
{
    for (uint32_t id = 0; id < audit->tracks.count; id++) {
        if (audit->tracks.at[id].in_gap)
            flp_findings_add(audit->findings, &endless_gap, 1, FLP_WHOLE_TRACE, "thread %s",
                             thread_of(audit, id).text);
        if (audit->tracks.at[id].breaks == audit->breaks)
            end_track(audit, id);
    }
    if (audit->has_losses)
        return;
    for (size_t i = 0; i < audit->async_spans.capacity; i++)
        if (audit->async_spans.slots[i].key)
            flp_findings_add(audit->findings, &unfinished_span, 1, FLP_WHOLE_TRACE,
                             "%s, which is asynchronous",
                             name_of(audit, (uint32_t)audit->async_spans.slots[i].id).text);
    for (size_t i = 0; i < audit->items.capacity; i++)
        if (audit->items.slots[i].key)
            flp_findings_add(audit->findings, &unended_item, 1, FLP_WHOLE_TRACE,
                             "item %" PRIu64 ", last %s %s", audit->items.slots[i].key,
                             audit->items.slots[i].id & IN_STREAM ? "sent to" : "out of",
                             name_of(audit, (uint32_t)audit->items.slots[i].id).text);
}

void flp_audit_free(struct flp_audit *audit)
{
    for (size_t i = 0; i < audit->tracks.count; i++)
        free(audit->tracks.at[i].activity.open.at);
    free(audit->tracks.at);
    flp_map_free(&audit->async_spans);
    flp_map_free(&audit->items);
}
