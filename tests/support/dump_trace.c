/* Prints a trace's events as lines of JSON, with names for ids, and then its catalog.
 * Usage: FILE [--tracks | --whole]
 * The last adds tracks and histograms, and gives bytes in hex. */
#include "base/json_writer.h"
#include "formats/import.h"

#include <stdio.h>

static struct flp_catalog catalog;
static bool is_whole;

/* Deep enough inside a document that the writer keeps to one line. */
static struct flp_json open_line(const char *kind)
{
    struct flp_json json = { .out = stdout, .depth = 8 };
    flp_json_open(&json, NULL, '{');
    flp_json_text(&json, "kind", kind);
    return json;
}

static void close_line(struct flp_json *json)
{
    flp_json_close(json, '}');
    putchar('\n');
}

static const char *kind_name(uint32_t kind)
{
    static const char *const names[] = {
        "?",         "begin",   "end",       "worked",   "async_begin", "async_end", "wait",
        "resume",    "waited",  "born",      "derived",  "joined",      "parted",    "sent",
        "received",  "done",    "dropped",   "released", "attribute",   "counter",   "cpu",
        "gap_begin", "gap_end", "track_end", "break",    "scheduled",   "instant",   "untimed",
        "ready",     "node",    "link",      "fact",
    };
    return names[kind < FLP_COUNT(names) ? kind : 0];
}

static const char *name_of(uint32_t id)
{
    return id ? catalog.names.at[id].name : NULL;
}

static void write_value(struct flp_json *json, const struct flp_event *event)
{
    char text[1024] = "";
    if (event->data && is_whole && event->detail == FLP_VALUE_BYTES) {
        for (size_t i = 0; i < FLP_MIN(event->value, sizeof text / 2 - 1); i++)
            snprintf(text + 2 * i, 3, "%02x", event->data[i]);
        flp_json_text(json, "value", text);
    } else if (event->data) {
        snprintf(text, sizeof text, "%.*s", (int)event->value, (const char *)event->data);
        flp_json_text(json, "value", text);
    } else if (event->kind == FLP_EVENT_COUNTER ||
               (event->kind == FLP_EVENT_ATTRIBUTE && event->detail == FLP_VALUE_REAL)) {
        flp_json_real(json, "value", flp_real_from_bits(event->value));
    } else {
        snprintf(text, sizeof text, "%lld", (long long)event->value);
        flp_json_word(json, "value", text);
    }
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    (void)self;
    (void)err;
    for (const struct flp_event *event = events; event < events + count; event++) {
        struct flp_json json = open_line(kind_name(event->kind));
        flp_json_figure(&json, "time", event->time);
        flp_json_count(&json, "track", event->track);
        flp_json_text(&json, "subject", name_of(event->subject));
        flp_json_count(&json, "item", event->item);
        write_value(&json, event);
        flp_json_count(&json, "detail", event->detail);
        close_line(&json);
    }
    return FLP_OK;
}

static void write_name(const struct flp_name *name)
{
    struct flp_json json = open_line(name->kind == FLP_NAME_STAGE    ? "stage"
                                     : name->kind == FLP_NAME_STREAM ? "stream"
                                                                     : "key");
    flp_json_text(&json, "name", name->name);
    flp_json_text(&json, "scope", name->scope);
    flp_json_text(&json, "type", name->type);
    flp_json_count(&json, "flags", name->traits.flags);
    flp_json_text(&json, "from", name_of(name->traits.from));
    flp_json_text(&json, "to", name_of(name->traits.to));
    flp_json_count(&json, "when_full", name->traits.when_full);
    flp_json_count(&json, "capacity", name->traits.capacity);
    flp_json_count(&json, "capacity_bytes", name->traits.capacity_bytes);
    flp_json_count(&json, "capacity_ns", name->traits.capacity_ns);
    close_line(&json);
}

static void write_track(size_t id, const struct flp_track *track)
{
    struct flp_json json = open_line("track");
    flp_json_count(&json, "id", id);
    flp_json_count(&json, "pid", track->pid);
    flp_json_count(&json, "tid", track->tid);
    flp_json_count(&json, "rank", track->rank);
    flp_json_count(&json, "flags", track->flags);
    flp_json_text(&json, "name", track->name);
    flp_json_text(&json, "process", track->process);
    close_line(&json);
}

static void write_histogram(const struct flp_binned *histogram)
{
    struct flp_json json = open_line("histogram");
    flp_json_text(&json, "stage", name_of(histogram->stage));
    flp_json_count(&json, "measure", histogram->measure);
    flp_json_text(&json, "stream", name_of(histogram->stream));
    flp_json_count(&json, "sum_ns", histogram->sum_ns);
    flp_json_count(&json, "bucket_ns", histogram->bucket_ns);
    flp_json_open(&json, "buckets", '[');
    for (size_t i = 0; i < histogram->buckets.count; i++)
        flp_json_count(&json, NULL, histogram->buckets.at[i]);
    flp_json_close(&json, ']');
    close_line(&json);
}

static void write_catalog(void)
{
    for (size_t i = 1; i < catalog.names.count; i++)
        write_name(&catalog.names.at[i]);
    for (size_t i = 0; i < catalog.metadata.count; i++) {
        struct flp_json json = open_line("metadata");
        flp_json_text(&json, "key", catalog.metadata.at[i].key);
        flp_json_text(&json, "value", catalog.metadata.at[i].value);
        close_line(&json);
    }
}

int main(int argc, char **argv)
{
    struct flp_error err;
    struct flp_input in;
    is_whole = argc == 3 && strcmp(argv[2], "--whole") == 0;
    const bool with_tracks = is_whole || (argc == 3 && strcmp(argv[2], "--tracks") == 0);
    if (argc != 2 + with_tracks || flp_catalog_init(&catalog, &err) != FLP_OK)
        return 2;
    enum flp_status status = flp_input_open(&in, argv[1], &err);
    if (status == FLP_OK)
        status =
            flp_import(&in, NULL, &catalog, &(struct flp_consumer){ .events = on_events }, &err);
    write_catalog();
    for (size_t i = 1; with_tracks && i < catalog.tracks.count; i++)
        write_track(i, &catalog.tracks.at[i]);
    for (size_t i = 0; is_whole && i < catalog.histograms.count; i++)
        write_histogram(&catalog.histograms.at[i]);
    flp_input_close(&in);
    flp_catalog_free(&catalog);
    if (status != FLP_OK)
        fprintf(stderr, "%s\n", err.message);
    return status == FLP_OK ? 0 : status == FLP_ERR_DAMAGED ? 3 : 2;
}
