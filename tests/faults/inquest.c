/* Sets a recording of victim.c beside the victim's own account, and prints both as JSON.
 * Usage: RECORDING TRUTH_FILE TIME
 * `by_time` counts the events that a worker had finished by that time. */
#include "base/json_writer.h"
#include "faults/truth.h"
#include "formats/import.h"

#include <stdlib.h>

static struct flp_catalog catalog;
static struct truth truths[WORKERS];
static struct {
    uint64_t count, latest;
} found[WORKERS];
static uint64_t lost, wrong;

static uint64_t id_in(const struct flp_event *event)
{
    char text[24];
    if (!event->data)
        return event->item;
    snprintf(text, sizeof text, "%.*s", (int)event->value, (const char *)event->data);
    return strtoull(text, NULL, 10);
}

static bool is_as_recorded(const struct flp_event *event, uint64_t id, uint64_t number)
{
    const char *name = catalog.names.at[event->subject].name;
    switch (form_of(id)) {
    case FORM_SPAN:
        return event->kind == FLP_EVENT_WORKED && event->value == 1 && *name &&
               strtoull(name, NULL, 10) == stage_number(number);
    case FORM_TEXT:
        return event->kind == FLP_EVENT_ATTRIBUTE && strcmp(name, "id") == 0;
    default:
        return event->kind == FLP_EVENT_RELEASED;
    }
}

static void note_numbered(const struct flp_event *event)
{
    const uint64_t id = id_in(event), worker = id >> NUMBER_BITS;
    const uint64_t number = id - event_id(worker, 0);
    if (worker >= WORKERS || number <= found[worker].latest || !is_as_recorded(event, id, number)) {
        wrong++;
        return;
    }
    found[worker].count++;
    found[worker].latest = number;
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    (void)self;
    (void)err;
    for (const struct flp_event *event = events; event < events + count; event++) {
        switch (event->kind) {
        case FLP_EVENT_GAP_END:
            lost += event->value;
            break;
        case FLP_EVENT_GAP_BEGIN:
        case FLP_EVENT_TRACK_END:
        case FLP_EVENT_SCHEDULED:
        case FLP_EVENT_BREAK:
            break;
        default:
            note_numbered(event);
        }
    }
    return FLP_OK;
}

static void write_worker(struct flp_json *json, size_t worker, int64_t time)
{
    const struct truth *truth = &truths[worker];
    uint64_t bursts = 0;
    while (bursts < MAX_BURSTS && truth->burst_ended[bursts] && truth->burst_ended[bursts] <= time)
        bursts++;
    flp_json_open(json, NULL, '{');
    flp_json_count(json, "started", truth->started);
    flp_json_count(json, "finished", truth->finished);
    flp_json_count(json, "by_time", bursts * BURST_EVENTS);
    flp_json_count(json, "found", found[worker].count);
    flp_json_count(json, "latest", found[worker].latest);
    flp_json_close(json, '}');
}

static enum flp_status read_recording(const char *path, struct flp_error *err)
{
    struct flp_input in;
    enum flp_status status = flp_input_open(&in, path, err);
    if (status == FLP_OK)
        status =
            flp_import(&in, NULL, &catalog, &(struct flp_consumer){ .events = on_events }, err);
    flp_input_close(&in);
    return status;
}

int main(int argc, char **argv)
{
    struct flp_error err;
    FILE *account = argc == 4 ? fopen(argv[2], "re") : NULL;
    if (!account || fread(truths, sizeof truths, 1, account) != 1 || fclose(account) != 0 ||
        flp_catalog_init(&catalog, &err) != FLP_OK)
        return 2;
    const enum flp_status status = read_recording(argv[1], &err);
    flp_catalog_free(&catalog);
    if (status != FLP_OK && status != FLP_ERR_DAMAGED) {
        fprintf(stderr, "%s\n", err.message);
        return 2;
    }
    struct flp_json json = { .out = stdout };
    flp_json_open(&json, NULL, '{');
    flp_json_bool(&json, "whole", status == FLP_OK);
    flp_json_count(&json, "lost", lost);
    flp_json_count(&json, "wrong", wrong);
    flp_json_open(&json, "workers", '[');
    for (size_t i = 0; i < WORKERS; i++)
        write_worker(&json, i, strtoll(argv[3], NULL, 10));
    flp_json_close(&json, ']');
    flp_json_close(&json, '}');
    return 0;
}
