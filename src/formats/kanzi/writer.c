/* Writes resource loading as Boost lays it out: every scalar a string, an empty list as "", and an
 * object's scalars in byte order before whatever is nested in it. */
#include "base/json_writer.h"
#include "formats/kanzi/kanzi.h"
#include "formats/kanzi/names.h"
#include "model/resource_log.h"

#include <inttypes.h>
#include <stdlib.h>

#define INDENT 4

struct field {
    const char *name, *text; /* the text is NULL for a number */
    uint64_t number;
    size_t order;
};

struct kanzi_writer {
    struct flp_writer writer;
    const struct flp_export *export;
    struct flp_resource_log log;
    int64_t origin;
    FLP_ARRAY(uint64_t) first_ids;  /* by track, for contexts that came with none */
    FLP_ARRAY(struct field) fields; /* of the object in hand */
    int depth;
    bool follows_value, failed;
};

static void put_string(FILE *out, const char *text)
{
    flp_json_text(&(struct flp_json){ .out = out }, NULL, text);
}

/* `key` is NULL inside an array. */
static void start_value(struct kanzi_writer *self, const char *key)
{
    FILE *out = self->export->out;
    fprintf(out, "%s\n%*s", self->follows_value ? "," : "", self->depth * INDENT, "");
    if (key) {
        put_string(out, key);
        fputs(": ", out);
    }
    self->follows_value = true;
}

static void open_nested(struct kanzi_writer *self, const char *key, char bracket)
{
    if (self->depth)
        start_value(self, key);
    putc(bracket, self->export->out);
    self->depth++;
    self->follows_value = false;
}

static void close_nested(struct kanzi_writer *self, char bracket)
{
    fprintf(self->export->out, "\n%*s%c", --self->depth * INDENT, "", bracket);
    self->follows_value = true;
}

static void write_empty(struct kanzi_writer *self, const char *key)
{
    start_value(self, key);
    fputs("\"\"", self->export->out);
}

/* The add functions do nothing for a NULL name or an unknown value. */
static void add_field(struct kanzi_writer *self, const char *name, const char *text,
                      uint64_t number)
{
    struct field *field = name ? flp_array_push(&self->fields) : NULL;
    self->failed |= name && !field;
    if (field)
        *field = (struct field){ name, text, number, self->fields.count };
}

static void add_figure(struct kanzi_writer *self, const char *name, int64_t figure)
{
    if (figure != FLP_UNKNOWN)
        add_field(self, name, NULL, (uint64_t)figure);
}

static void add_text(struct kanzi_writer *self, const char *name, const char *text)
{
    if (text)
        add_field(self, name, text, 0);
}

static void add_answer(struct kanzi_writer *self, const char *name, enum flp_answer answer)
{
    if (answer != FLP_UNSAID)
        add_text(self, name, answer == FLP_YES ? "true" : "false");
}

static int by_name(const void *left, const void *right)
{
    const struct field *a = left, *b = right;
    const int order = strcmp(a->name, b->name);
    return order ? order : FLP_COMPARE(a->order, b->order);
}

/* Of fields with one name, the last to be added is written. */
static void write_fields(struct kanzi_writer *self)
{
    flp_array_sort(&self->fields, by_name);
    for (size_t i = 0; i < self->fields.count; i++) {
        const struct field *field = &self->fields.at[i];
        if (i + 1 < self->fields.count && strcmp(field->name, field[1].name) == 0)
            continue;
        start_value(self, field->name);
        if (field->text)
            put_string(self->export->out, field->text);
        else
            fprintf(self->export->out, "\"%" PRIu64 "\"", field->number);
    }
    self->fields.count = 0;
}

static void add_identity(struct kanzi_writer *self, enum flp_role role,
                         const struct flp_resource *resource)
{
    const uint64_t position = (uint64_t)(resource - self->log.resources.at);
    add_field(self, flp_kanzi_field_of(role, FLP_KEY_RESOURCE_ID), NULL,
              resource->has_id ? resource->id : position + 1);
    add_text(self, flp_kanzi_field_of(role, FLP_KEY_TYPE), resource->type);
    add_text(self, flp_kanzi_field_of(role, FLP_KEY_URL), resource->url);
}

static const char *name_of(const struct kanzi_writer *self, const struct flp_context *context)
{
    const char *name = self->export->catalog->names.at[context->stage].name;
    if (flp_kanzi_role_of(name) == context->role)
        return *name ? name : "(unnamed)";
    /* An ordinary span must not be taken for a step because of what it is called. */
    return context->role == FLP_ROLE_NONE ? "Context" : flp_kanzi_name_of(context->role);
}

static uint64_t id_of(const struct kanzi_writer *self, const struct flp_context *context)
{
    const struct flp_context *first = self->log.tracks.at[context->track].contexts.at;
    return context->has_id ? context->id
                           : self->first_ids.at[context->track] + (uint64_t)(context - first);
}

static void add_extras(struct kanzi_writer *self, const struct flp_context *context)
{
    for (size_t i = 0; i < context->extras.count; i++) {
        const char *name = self->export->catalog->names.at[context->extras.at[i].key].name;
        if (flp_kanzi_key_of(context->role, name) == FLP_KEY_OTHER &&
            strcmp(name, KANZI_LENGTH) != 0 && strcmp(name, KANZI_CHILDREN) != 0)
            add_text(self, name, context->extras.at[i].value);
    }
}

static void write_context_fields(struct kanzi_writer *self, const struct flp_context *context)
{
    const enum flp_role role = context->role;
    const struct flp_resource *resource = flp_context_resource(&self->log, context);
    add_extras(self, context);
    if (resource && flp_role_is_work(role))
        add_identity(self, role, resource);
    add_text(self, KANZI_NAME, name_of(self, context));
    add_figure(self, KANZI_START, context->start - self->origin);
    add_figure(self, KANZI_LENGTH, flp_context_length(context));
    add_field(self, flp_kanzi_field_of(role, FLP_KEY_CONTEXT_ID), NULL, id_of(self, context));
    add_figure(self, flp_kanzi_field_of(role, FLP_KEY_DEPENDENCIES_NS), context->dependencies_ns);
    add_figure(self, flp_kanzi_field_of(role, FLP_KEY_OWN_NS), context->own_ns);
    add_figure(self, flp_kanzi_field_of(role, FLP_KEY_ITERATION), context->iteration);
    add_answer(self, flp_kanzi_field_of(role, FLP_KEY_ASYNCHRONOUS), context->asynchronous);
    add_text(self, flp_kanzi_field_of(role, FLP_KEY_DESCRIPTION), context->description);
    add_text(self, flp_kanzi_field_of(role, FLP_KEY_URL), context->url);
    write_fields(self);
}

static void write_tree(struct kanzi_writer *self, const char *key, const struct flp_context *root)
{
    const struct flp_context *const end = root + root->size;
    for (const struct flp_context *context = root; context < end; context++) {
        open_nested(self, context == root ? key : NULL, '{');
        write_context_fields(self, context);
        if (context->size > 1) {
            open_nested(self, KANZI_CHILDREN, '[');
            continue;
        }
        close_nested(self, '}');
        const uint32_t next_depth = context + 1 < end ? context[1].depth : root->depth;
        for (uint32_t depth = context->depth; depth > next_depth; depth--) {
            close_nested(self, ']');
            close_nested(self, '}');
        }
    }
}

/* Then its names and times are Kanzi's own. */
static bool came_from_a_dump(const struct flp_context_track *track)
{
    return track->is_marked || (track->contexts.count && track->contexts.at[0].has_id);
}

/* The contexts of an unknown thread appear in their samples alone. */
static bool is_listed(const struct flp_context_track *track)
{
    return track->kind != FLP_THREAD_UNKNOWN && (track->contexts.count || track->is_marked);
}

struct thread_counts {
    unsigned mains, loaders;
};

static void write_thread(struct kanzi_writer *self, uint32_t id, struct thread_counts *counts)
{
    const struct flp_context_track *track = &self->log.tracks.at[id];
    const char *name = self->export->catalog->tracks.at[id].name;
    char made[128];
    if (track->kind == FLP_THREAD_LOADER)
        snprintf(made, sizeof made, KANZI_LOADER_THREAD " %u", counts->loaders++);
    else if (track->kind != FLP_THREAD_MAIN)
        snprintf(made, sizeof made, "Thread %" PRIu32 ": %s", id, name);
    else if (counts->mains++)
        snprintf(made, sizeof made, KANZI_MAIN_THREAD " %u", counts->mains);
    else
        snprintf(made, sizeof made, KANZI_MAIN_THREAD);
    name = came_from_a_dump(track) ? name : made;
    if (track->contexts.count == 0) {
        write_empty(self, name);
        return;
    }
    open_nested(self, name, '[');
    for (size_t i = 0; i < track->contexts.count; i += track->contexts.at[i].size)
        write_tree(self, NULL, &track->contexts.at[i]);
    close_nested(self, ']');
}

static void write_threads(struct kanzi_writer *self)
{
    struct thread_counts counts = { 0 };
    size_t written = 0;
    for (uint32_t id = 0; id < self->log.tracks.count; id++) {
        if (!is_listed(&self->log.tracks.at[id]))
            continue;
        if (written++ == 0)
            open_nested(self, KANZI_THREADS, '{');
        write_thread(self, id, &counts);
    }
    if (written)
        close_nested(self, '}');
    else
        write_empty(self, KANZI_THREADS);
}

/* A dump that had no sample of a resource gets none. */
static bool has_sample(const struct flp_resource *resource)
{
    const struct flp_context *first = flp_resource_first_step(resource);
    return resource->success != FLP_UNSAID || resource->stated_load_ns != FLP_UNKNOWN ||
           resource->stated_deploy_total_ns != FLP_UNKNOWN || !first || !first->has_id;
}

static void write_sample(struct kanzi_writer *self, const struct flp_resource *resource)
{
    const struct flp_context *steps[KANZI_STEPS] = { resource->acquire, resource->load,
                                                     resource->deploy };
    const bool is_measured = resource->load && resource->stated_load_ns == FLP_UNKNOWN;
    open_nested(self, NULL, '{');
    add_identity(self, KANZI_SAMPLE, resource);
    add_answer(self, flp_kanzi_field_of(KANZI_SAMPLE, FLP_KEY_SUCCESS), resource->success);
    add_figure(self, flp_kanzi_field_of(KANZI_SAMPLE, FLP_KEY_LOAD_NS),
               is_measured ? resource->load->own_ns : resource->stated_load_ns);
    add_figure(self, flp_kanzi_field_of(KANZI_SAMPLE, FLP_KEY_DEPLOY_TOTAL_NS),
               flp_resource_deploy_total(resource));
    write_fields(self);
    for (enum kanzi_step step = 0; step < KANZI_STEPS; step++)
        if (steps[step])
            write_tree(self, flp_kanzi_step_keys[step], steps[step]);
    close_nested(self, '}');
}

static void write_samples(struct kanzi_writer *self)
{
    size_t written = 0;
    for (size_t i = 0; i < self->log.resources.count; i++) {
        if (!has_sample(&self->log.resources.at[i]))
            continue;
        if (written++ == 0)
            open_nested(self, KANZI_SAMPLES, '[');
        write_sample(self, &self->log.resources.at[i]);
    }
    if (written)
        close_nested(self, ']');
    else
        write_empty(self, KANZI_SAMPLES);
}

/* Kanzi's clock starts near 0, so a recording's is moved there. False if nothing is to be told. */
static bool survey(struct kanzi_writer *self)
{
    bool has_content = self->log.resources.count > 0;
    uint64_t next_id = 1;
    self->origin = self->log.start;
    for (size_t id = 0; id < self->log.tracks.count; id++) {
        const struct flp_context_track *track = &self->log.tracks.at[id];
        self->first_ids.at[id] = next_id;
        next_id += track->contexts.count;
        has_content |= is_listed(track);
        self->origin = came_from_a_dump(track) ? 0 : self->origin;
    }
    return has_content;
}

static enum flp_status finish(struct flp_writer *writer, struct flp_error *err)
{
    struct kanzi_writer *self = (struct kanzi_writer *)writer;
    flp_resource_log_finish(&self->log);
    if (!flp_array_cover(&self->first_ids, self->log.tracks.count))
        return flp_fail_memory(err);
    if (!survey(self))
        return flp_fail(err, FLP_ERR_ARGUMENT,
                        "%s: the trace has no resource loading, which is all that Kanzi's format "
                        "holds; record it with <flowprof/resources.h>",
                        self->export->path);
    open_nested(self, NULL, '{');
    write_threads(self);
    write_samples(self);
    close_nested(self, '}');
    putc('\n', self->export->out);
    return self->failed ? flp_fail_memory(err) : FLP_OK;
}

static enum flp_status on_events(struct flp_consumer *consumer, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_consumer *log = &((struct kanzi_writer *)consumer)->log.consumer;
    return log->events(log, events, count, err);
}

static void free_writer(struct flp_writer *writer)
{
    struct kanzi_writer *self = (struct kanzi_writer *)writer;
    flp_resource_log_free(&self->log);
    free(self->first_ids.at);
    free(self->fields.at);
    free(self);
}

static struct flp_writer *open_writer(const struct flp_export *export)
{
    struct kanzi_writer *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->writer = (struct flp_writer){ { .events = on_events }, finish, free_writer };
    self->export = export;
    flp_resource_log_init(&self->log, export->catalog);
    return &self->writer;
}

const struct flp_exporter flp_kanzi_exporter = {
    .name = "kanzi",
    .suffixes = "",
    .purpose = "resource loading, as Kanzi's resource profiler dumps it",
    .is_text = true,
    .open = open_writer,
};
