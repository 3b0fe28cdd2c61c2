/* pprof's profile.proto: a sample for each stack of each track. */
#include "formats/pprof/writer.h"

#include "base/protobuf.h"
#include "formats/gzip.h"
#include "model/call_tree.h"
#include "model/labels.h"

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_DURATION = 10,
    PROFILE_COMMENT = 13,
};
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3 };
enum { LOCATION_ID = 1, LOCATION_LINE = 4, LINE_FUNCTION = 1 };

struct writer {
    struct flp_writer base;
    const struct flp_export *export;
    struct flp_call_tree tree;
};

/* The fields of a message may come in any order, so each string is written as it is first needed.
 */
struct profile {
    const struct flp_catalog *catalog;
    struct flp_labels labels;
    struct flp_gzip gzip;
    struct flp_buffer fields;
    uint64_t strings;
    uint64_t thread_key, process_key;
    struct flp_map functions;   /* the ids that have been written */
    struct flp_map track_names; /* to the string of the thread's name; its process's is the next */
};

static uint64_t put_joined(struct profile *profile, const char *head, const char *middle,
                           const char *tail)
{
    const size_t begun = flp_begin_message(&profile->fields, PROFILE_STRING);
    flp_put_bytes(&profile->fields, flp_bytes_of(head));
    flp_put_bytes(&profile->fields, flp_bytes_of(middle));
    flp_put_bytes(&profile->fields, flp_bytes_of(tail));
    flp_end_message(&profile->fields, begun);
    return profile->strings++;
}

static uint64_t put_string(struct profile *profile, const char *text)
{
    return put_joined(profile, text, "", "");
}

/* A value type (type, unit), a label (key, text) or a function (id, name). */
static void put_pair(struct flp_buffer *out, uint32_t number, uint64_t first, uint64_t second)
{
    const size_t begun = flp_begin_message(out, number);
    flp_put_varint_field(out, 1, first);
    flp_put_varint_field(out, 2, second);
    flp_end_message(out, begun);
}

static void put_sample_type(struct profile *profile, const char *type, const char *unit)
{
    const uint64_t type_string = put_string(profile, type);
    put_pair(&profile->fields, PROFILE_SAMPLE_TYPE, type_string, put_string(profile, unit));
}

static void put_header(struct profile *profile, int64_t duration_ns)
{
    put_string(profile, "");
    put_sample_type(profile, "calls", "count");
    put_sample_type(profile, "wait", "nanoseconds");
    put_sample_type(profile, "self", "nanoseconds"); /* the last is the default */
    profile->thread_key = put_string(profile, "thread");
    profile->process_key = put_string(profile, "process");
    flp_put_varint_field(&profile->fields, PROFILE_DURATION, (uint64_t)duration_ns);
    for (size_t i = 0; i < profile->catalog->metadata.count; i++) {
        const struct flp_pair *pair = &profile->catalog->metadata.at[i];
        flp_put_varint_field(&profile->fields, PROFILE_COMMENT,
                             put_joined(profile, pair->key, "=", pair->value));
    }
}

/* Of both a function and its one location. */
static uint64_t function_id(const struct flp_call_node *node)
{
    return (uint64_t)node->stage * 3 + node->kind + 1;
}

/* With no system name, or pprof would shorten what looks like C++. */
static bool put_function(struct profile *profile, const struct flp_call_node *node)
{
    static const char *const suffixes[] = {
        [FLP_SPAN_PROCESS] = "", [FLP_SPAN_OPEN] = " (open)", [FLP_SPAN_CLOSE] = " (close)"
    };
    const uint64_t id = function_id(node);
    if (flp_map_find(&profile->functions, id))
        return true;
    struct flp_buffer *out = &profile->fields;
    put_pair(out, PROFILE_FUNCTION, id,
             put_joined(profile, profile->labels.at[node->stage], suffixes[node->kind], ""));
    const size_t location = flp_begin_message(out, PROFILE_LOCATION);
    flp_put_varint_field(out, LOCATION_ID, id);
    const size_t line = flp_begin_message(out, LOCATION_LINE);
    flp_put_varint_field(out, LINE_FUNCTION, id);
    flp_end_message(out, line);
    flp_end_message(out, location);
    return flp_map_insert(&profile->functions, id) != NULL;
}

static bool put_sample(struct profile *profile, const struct flp_call_node *nodes, size_t leaf)
{
    const struct flp_call_node *node = &nodes[leaf];
    const struct flp_track *track = &profile->catalog->tracks.at[node->track];
    struct flp_map_entry *names =
        flp_map_insert(&profile->track_names, flp_map_pair(0, node->track));
    if (!names)
        return false;
    if (!names->id) {
        names->id = put_string(profile, track->name);
        put_string(profile, track->process);
    }
    struct flp_buffer *out = &profile->fields;
    const size_t sample = flp_begin_message(out, PROFILE_SAMPLE);
    const size_t stack = flp_begin_message(out, SAMPLE_LOCATIONS);
    for (size_t at = leaf; at != FLP_NO_CALLER; at = nodes[at].caller)
        flp_put_varint(out, function_id(&nodes[at]));
    flp_end_message(out, stack);
    const size_t values = flp_begin_message(out, SAMPLE_VALUES);
    flp_put_varint(out, FLP_MIN(node->calls, INT64_MAX));
    flp_put_varint(out, node->wait_ns);
    flp_put_varint(out, FLP_MIN(node->self_ns, INT64_MAX));
    flp_end_message(out, values);
    if (node->track && *track->name)
        put_pair(out, SAMPLE_LABEL, profile->thread_key, names->id);
    if (*track->process)
        put_pair(out, SAMPLE_LABEL, profile->process_key, names->id + 1);
    flp_end_message(out, sample);
    return true;
}

static bool send_fields(struct profile *profile)
{
    flp_gzip_write(&profile->gzip, flp_buffer_bytes(&profile->fields));
    profile->fields.size = 0;
    return !profile->fields.failed;
}

static bool put_profile(struct profile *profile, const struct flp_call_tree *tree)
{
    put_header(profile, tree->walk.now - tree->walk.origin);
    bool ok = send_fields(profile);
    for (size_t i = 0; ok && i < tree->nodes.count; i++) {
        const struct flp_call_node *node = &tree->nodes.at[i];
        const bool is_empty = !node->calls && !node->self_ns && !node->wait_ns;
        ok = put_function(profile, node) && (is_empty || put_sample(profile, tree->nodes.at, i)) &&
             send_fields(profile);
    }
    return ok;
}

static enum flp_status finish(struct flp_writer *base, struct flp_error *err)
{
    struct writer *self = (struct writer *)base;
    struct profile profile = { .catalog = self->export->catalog };
    bool ok = flp_call_tree_finish(&self->tree, profile.catalog) &&
              flp_labels_make(&profile.labels, profile.catalog, err) == FLP_OK &&
              flp_gzip_open(&profile.gzip, self->export->out);
    if (ok) {
        ok = put_profile(&profile, &self->tree);
        flp_gzip_close(&profile.gzip);
    }
    flp_labels_free(&profile.labels);
    flp_buffer_free(&profile.fields);
    flp_map_free(&profile.functions);
    flp_map_free(&profile.track_names);
    return ok ? FLP_OK : flp_fail_memory(err);
}

static enum flp_status on_events(struct flp_consumer *consumer, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!flp_walk_take(&((struct writer *)consumer)->tree.walk, &events[i]))
            return flp_fail_memory(err);
    return FLP_OK;
}

static enum flp_status on_watermark(struct flp_consumer *consumer, int64_t time,
                                    struct flp_error *err)
{
    (void)err;
    flp_walk_reach(&((struct writer *)consumer)->tree.walk, time);
    return FLP_OK;
}

static void free_writer(struct flp_writer *base)
{
    flp_call_tree_free(&((struct writer *)base)->tree);
    free(base);
}

static struct flp_writer *open_writer(const struct flp_export *export)
{
    struct writer *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    self->base = (struct flp_writer){
        { .events = on_events, .watermark = on_watermark, .ignores_attributes = true },
        finish,
        free_writer,
    };
    self->export = export;
    flp_call_tree_init(&self->tree);
    return &self->base;
}

const struct flp_exporter flp_pprof_exporter = {
    .name = "pprof",
    .suffixes = ".pprof .pprof.gz .pb.gz",
    .purpose = "self time and calls by stack, for flame graphs",
    .open = open_writer,
};
