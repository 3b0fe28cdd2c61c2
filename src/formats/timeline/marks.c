#include "formats/timeline/marks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define ITEM_ARGUMENT "flowprof.item"

static const char *const categories[] = {
    [FLP_TOPIC_PROCESS] = "flowprof",
    [FLP_TOPIC_OPEN] = "flowprof.open",
    [FLP_TOPIC_CLOSE] = "flowprof.close",
    [FLP_TOPIC_ASYNC] = "flowprof.async",
    [FLP_TOPIC_UNFINISHED] = "flowprof.unfinished",
    [FLP_TOPIC_WAIT] = "flowprof.wait",
    [FLP_TOPIC_GAP] = "flowprof.gap",
    [FLP_TOPIC_NAMED] = "flowprof",
    [FLP_TOPIC_UNTIMED] = "flowprof.untimed",
    [FLP_TOPIC_BIRTH] = "flowprof.item",
    [FLP_TOPIC_ARRIVAL] = "flowprof.item",
    [FLP_TOPIC_DROP] = "flowprof.item",
    [FLP_TOPIC_HANDOVER] = "flowprof.item",
    [FLP_TOPIC_BREAK] = "flowprof.break",
};

const char *flp_wait_reason_name(uint32_t reason)
{
    static const char *const names[] = {
        [FLP_WAIT_OTHER] = "other", [FLP_WAIT_CLOCK] = "clock",   [FLP_WAIT_FULL] = "full",
        [FLP_WAIT_EMPTY] = "empty", [FLP_WAIT_POOL] = "pool",     [FLP_WAIT_DEVICE] = "device",
        [FLP_WAIT_JOIN] = "join",   [FLP_WAIT_PAUSED] = "paused", [FLP_WAIT_LOCK] = "lock",
    };
    return names[reason < FLP_COUNT(names) ? reason : FLP_WAIT_OTHER];
}

/* The catalog runs far ahead of the drafts, so the labels are seldom made again. */
static const char *label_of(struct flp_wording *wording, uint32_t id)
{
    if (id >= wording->labels.count) {
        flp_labels_free(&wording->labels);
        if (flp_labels_make(&wording->labels, wording->catalog, NULL) != FLP_OK)
            return NULL;
    }
    char **given = flp_array_slot(&wording->given, id);
    if (given && !*given)
        *given = strdup(wording->labels.at[id]);
    return given ? *given : NULL;
}

static bool add_argument(struct flp_mark *mark, struct flp_argument argument)
{
    struct flp_argument *added = flp_array_push(&mark->arguments);
    if (added)
        *added = argument;
    return added != NULL;
}

static bool add_text(struct flp_mark *mark, const char *name, const char *text)
{
    return add_argument(mark, (struct flp_argument){ name, FLP_VALUE_TEXT, 0, text });
}

/* A later value of a key replaces an earlier one. */
static bool add_attribute(struct flp_wording *wording, const struct flp_note *note)
{
    struct flp_mark *mark = &wording->mark;
    const struct flp_argument argument = { label_of(wording, note->key), note->type, note->value,
                                           (const char *)note->text.data };
    size_t *position = flp_array_slot(&wording->positions, note->key);
    if (!argument.name || !position)
        return false;
    if (*position < mark->arguments.count && mark->arguments.at[*position].name == argument.name) {
        mark->arguments.at[*position] = argument;
        return true;
    }
    *position = mark->arguments.count;
    return add_argument(mark, argument);
}

static bool add_flow(struct flp_wording *wording, const struct flp_note *note)
{
    struct flp_mark *mark = &wording->mark;
    const bool is_in = note->type == FLP_NOTE_FLOW_IN;
    uint64_t *flow = is_in ? flp_array_push(&mark->flows_in) : flp_array_push(&mark->flows_out);
    const char **name = is_in ? flp_array_push(&mark->names_in) : flp_array_push(&mark->names_out);
    if (!flow || !name)
        return false;
    *flow = note->value;
    *name = note->key ? label_of(wording, note->key) : "item";
    return *name != NULL;
}

static bool add_note(struct flp_wording *wording, const struct flp_note *note)
{
    if (note->type >= FLP_NOTE_FLOW_IN)
        return add_flow(wording, note);
    return !wording->mark.described || add_attribute(wording, note);
}

/* As text, since viewers round numbers to doubles. An imported span may have brought its own. */
static bool add_item(struct flp_wording *wording, flp_item item)
{
    for (size_t i = 0; i < wording->mark.arguments.count; i++)
        if (strcmp(wording->mark.arguments.at[i].name, ITEM_ARGUMENT) == 0)
            return true;
    snprintf(wording->item, sizeof wording->item, "%" PRIu64, item);
    return add_text(&wording->mark, ITEM_ARGUMENT, wording->item);
}

/* "head: what (where)", or without `where` if that is NULL. */
static bool compose_name(struct flp_wording *wording, const char *head, const char *what,
                         const char *where)
{
    const char *const parts[] = { head, ": ", what, " (", where, ")" };
    wording->name.size = 0;
    for (size_t i = 0; i < (where ? FLP_COUNT(parts) : 3); i++)
        flp_put_bytes(&wording->name, flp_bytes_of(parts[i]));
    flp_put_varint(&wording->name, 0);
    wording->mark.name = (const char *)wording->name.data;
    return !wording->name.failed;
}

static bool name_with_reason(struct flp_wording *wording, const char *head, const char *reason,
                             const char *place_argument, const char *place)
{
    return compose_name(wording, head, reason, place) &&
           add_text(&wording->mark, "reason", reason) &&
           (!place || add_text(&wording->mark, place_argument, place));
}

static bool name_mark(struct flp_wording *wording, const struct flp_mark_draft *draft)
{
    struct flp_mark *mark = &wording->mark;
    const char *label = label_of(wording, draft->subject);
    const char *place = draft->subject ? label : NULL;
    if (!label)
        return false;
    switch (draft->topic) {
    case FLP_TOPIC_WAIT:
        return name_with_reason(wording, "wait", flp_wait_reason_name(draft->detail), "on", place);
    case FLP_TOPIC_DROP:
        return name_with_reason(wording, "dropped", flp_drop_reason_name(draft->detail), "where",
                                place);
    case FLP_TOPIC_BIRTH:
        return compose_name(wording, "born", label, NULL);
    case FLP_TOPIC_ARRIVAL:
        return compose_name(wording, "done", label, NULL);
    case FLP_TOPIC_HANDOVER:
        return compose_name(wording, "item", label, NULL);
    case FLP_TOPIC_GAP:
        mark->name = "gap: events lost";
        return (int64_t)draft->value == FLP_UNKNOWN ||
               add_argument(
                   mark, (struct flp_argument){ "lost_events", FLP_VALUE_INT, draft->value, NULL });
    case FLP_TOPIC_BREAK:
        mark->name = "break in the trace";
        return true;
    default:
        mark->name = label;
        return true;
    }
}

const struct flp_mark *flp_word(struct flp_wording *wording, const struct flp_mark_draft *draft,
                                const struct flp_timeline_lane *lane)
{
    struct flp_mark *mark = &wording->mark;
    mark->type = draft->type;
    mark->topic = draft->topic;
    mark->described = draft->described;
    mark->lane = lane;
    mark->category = categories[draft->topic];
    mark->subject = draft->subject;
    mark->start = draft->start;
    mark->end = draft->end;
    mark->value = flp_real_from_bits(draft->value);
    mark->arguments.count = mark->flows_in.count = mark->flows_out.count = 0;
    mark->names_in.count = mark->names_out.count = 0;
    bool ok = name_mark(wording, draft);
    for (struct flp_cursor notes = flp_cursor_over(flp_buffer_bytes(&draft->notes));
         ok && !flp_cursor_at_end(&notes);) {
        const struct flp_note note = flp_take_note(&notes);
        ok = add_note(wording, &note);
    }
    return ok && (!draft->item || !draft->described || add_item(wording, draft->item)) ? mark
                                                                                       : NULL;
}

void flp_wording_free(struct flp_wording *wording)
{
    for (size_t i = 0; i < wording->given.count; i++)
        free(wording->given.at[i]);
    free(wording->given.at);
    free(wording->positions.at);
    free(wording->mark.arguments.at);
    free(wording->mark.flows_in.at);
    free(wording->mark.flows_out.at);
    free(wording->mark.names_in.at);
    free(wording->mark.names_out.at);
    flp_labels_free(&wording->labels);
    flp_buffer_free(&wording->name);
}
