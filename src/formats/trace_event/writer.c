/* Trace-event JSON: the object form, one event to a line, every span a complete event. */
#include "formats/trace_event/writer.h"

#include "base/json_writer.h"
#include "formats/timeline/timeline.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define ORIGIN_KEY "flowprof.origin_ns"

struct writer {
    struct flp_timeline_format format;
    const struct flp_catalog *catalog;
    FILE *out;
    int64_t origin; /* times count from here, since viewers keep them in doubles */
    bool has_events;
};

/* Much of the output is digits, and printf would double the time that it takes. */
static void put_count(FILE *out, const char *before, uint64_t count)
{
    char digits[20], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + count % 10);
    while (count /= 10);
    fputs_unlocked(before, out);
    fwrite_unlocked(first, 1, (size_t)(digits + sizeof digits - first), out);
}

static void put_microseconds(FILE *out, const char *before, int64_t ns)
{
    put_count(out, before, (uint64_t)(ns / 1000));
    const int rest = (int)(ns % 1000);
    if (rest)
        put_count(out, rest < 10 ? ".00" : rest < 100 ? ".0" : ".", (uint64_t)rest);
}

static void put_text(FILE *out, const char *before, const char *text)
{
    fputs_unlocked(before, out);
    flp_json_quote(out, text);
}

/* In few digits where those read back the same. JSON has only words for what is not finite. */
static void put_real(FILE *out, double real)
{
    char text[32];
    snprintf(text, sizeof text, "%.15g", real);
    if (strtod(text, NULL) != real)
        snprintf(text, sizeof text, "%.17g", real);
    fprintf(out, isfinite(real) ? "%s" : "\"%s\"", text);
}

static void open_event(struct writer *self, const char *phase, const struct flp_timeline_lane *lane,
                       const char *name)
{
    put_text(self->out, self->has_events ? ",\n{\"ph\":" : "\n{\"ph\":", phase);
    put_count(self->out, ",\"pid\":", lane->pid);
    put_count(self->out, ",\"tid\":", lane->tid);
    put_text(self->out, ",\"name\":", name);
    self->has_events = true;
}

static void open_mark(struct writer *self, const char *phase, const struct flp_mark *mark,
                      const char *name, const char *category)
{
    open_event(self, phase, mark->lane, name);
    put_text(self->out, ",\"cat\":", category);
    put_microseconds(self->out, ",\"ts\":", mark->start - self->origin);
}

static void close_with_arguments(FILE *out, const struct flp_argument *arguments, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        put_text(out, i ? "," : ",\"args\":{", arguments[i].name);
        putc_unlocked(':', out);
        if (arguments[i].type == FLP_VALUE_TEXT)
            flp_json_quote(out, arguments[i].text);
        else if (arguments[i].type == FLP_VALUE_REAL)
            put_real(out, flp_real_from_bits(arguments[i].value));
        else
            fprintf(out, "%" PRId64, (int64_t)arguments[i].value);
    }
    fputs_unlocked(count ? "}}" : "}", out);
}

/* A flow event belongs to the innermost span at its time, so these follow their own at once. */
static void put_flows(struct writer *self, const struct flp_mark *mark)
{
    for (size_t i = 0; i < mark->flows_in.count; i++) {
        open_mark(self, "f", mark, mark->names_in.at[i], "flowprof.item");
        put_count(self->out, ",\"bp\":\"e\",\"id\":", mark->flows_in.at[i]);
        putc_unlocked('}', self->out);
    }
    for (size_t i = 0; i < mark->flows_out.count; i++) {
        open_mark(self, "s", mark, mark->names_out.at[i], "flowprof.item");
        put_count(self->out, ",\"id\":", mark->flows_out.at[i]);
        putc_unlocked('}', self->out);
    }
}

static bool put_mark(struct flp_timeline_format *format, const struct flp_mark *mark)
{
    struct writer *self = (struct writer *)format;
    if (mark->type == FLP_MARK_COUNTER) {
        const struct flp_argument value = { "value", FLP_VALUE_REAL, flp_real_to_bits(mark->value),
                                            NULL };
        open_mark(self, "C", mark, mark->name, mark->category);
        close_with_arguments(self->out, &value, 1);
    } else if (mark->described) {
        const bool is_instant = mark->type == FLP_MARK_INSTANT;
        open_mark(self, is_instant ? "i" : "X", mark, mark->name, mark->category);
        if (is_instant)
            put_text(self->out, ",\"s\":", mark->topic == FLP_TOPIC_BREAK ? "g" : "t");
        else
            put_microseconds(self->out, ",\"dur\":", mark->end - mark->start);
        close_with_arguments(self->out, mark->arguments.at, mark->arguments.count);
        put_flows(self, mark);
    }
    return true;
}

static void put_name(struct writer *self, const struct flp_timeline_lane *lane, const char *of,
                     const char *name)
{
    if (!*name)
        return;
    open_event(self, "M", lane, of);
    close_with_arguments(self->out, &(struct flp_argument){ "name", FLP_VALUE_TEXT, 0, name }, 1);
}

static bool put_lane(struct flp_timeline_format *format, const struct flp_timeline_lane *lane,
                     const char *name, const char *process)
{
    if (lane->leads_process)
        put_name((struct writer *)format, lane, "process_name", process);
    put_name((struct writer *)format, lane, "thread_name", name);
    return true;
}

static bool start(struct flp_timeline_format *format, int64_t origin)
{
    struct writer *self = (struct writer *)format;
    self->origin = origin;
    fputs("{\"traceEvents\":[", self->out);
    return true;
}

static bool finish(struct flp_timeline_format *format)
{
    struct writer *self = (struct writer *)format;
    fputs("\n],\n\"displayTimeUnit\":\"ns\",\n\"metadata\":{", self->out);
    for (size_t i = 0; i < self->catalog->metadata.count; i++) {
        const struct flp_pair *pair = &self->catalog->metadata.at[i];
        if (strcmp(pair->key, ORIGIN_KEY) != 0) {
            put_text(self->out, "\n", pair->key);
            put_text(self->out, ":", pair->value);
            putc(',', self->out);
        }
    }
    fprintf(self->out, "\n\"" ORIGIN_KEY "\":\"%" PRId64 "\"\n}}\n", self->origin);
    return true;
}

static void free_writer(struct flp_timeline_format *format)
{
    free(format);
}

static struct flp_writer *open_writer(const struct flp_export *export)
{
    struct writer *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (struct writer){ .format = { start, put_lane, put_mark, finish, free_writer },
                             .catalog = export->catalog,
                             .out = export->out };
    return flp_timeline_open(export, &self->format);
}

const struct flp_exporter flp_trace_event_exporter = {
    .name = "trace-event",
    .suffixes = ".json",
    .purpose = "a timeline in JSON, for Perfetto, Chrome and most other viewers",
    .is_text = true,
    .open = open_writer,
};
