#include "collect/flight.h"

#include "base/units.h"
#include "collect/context.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define DIGITS 3

static void pull(struct flp_flight *flight, const struct flp_trigger *trigger, int64_t after_ns)
{
    if (flight->triggers++ == 0) {
        flight->first = *trigger;
        flight->due = trigger->time + after_ns;
    }
    flight->last = *trigger;
}

static bool has_room(struct flp_flight *flight)
{
    flight->missed += flight->files >= flight->plan.max_files;
    return flight->files < flight->plan.max_files;
}

static void tell_story(struct flp_trigger *trigger, const struct flp_breach *breach,
                       const struct flp_catalog *catalog)
{
    const char *source = catalog->names.at[breach->source].name;
    const char *place = catalog->names.at[breach->place].name;
    const struct flp_shown time = flp_show_ns(breach->ns);
    const uint64_t drops = (uint64_t)breach->amount;
    char *story = trigger->story;
    const size_t room = sizeof trigger->story;
    switch (breach->condition->kind) {
    case FLP_WHEN_LATENCY:
        snprintf(story, room, "an item of `%.150s` took %s to reach `%.150s`", source, time.text,
                 place);
        break;
    case FLP_WHEN_LAG:
        snprintf(story, room, "`%.150s` handed an item on %s late", source, time.text);
        break;
    case FLP_WHEN_FPS:
        snprintf(story, room, "`%.150s` made %s fps over %s", source,
                 flp_show_number(breach->amount).text, time.text);
        break;
    default:
        snprintf(story, room, "`%.150s` dropped an item, which made %s within a second", place,
                 flp_show_count(drops).text);
    }
}

static void on_breach(struct flp_breach_listener *self, const struct flp_breach *breach)
{
    struct flp_flight *flight = (void *)((char *)self - offsetof(struct flp_flight, listener));
    struct flp_trigger trigger = { breach->condition->text, .item = breach->item,
                                   .born = breach->born, .time = breach->time };
    tell_story(&trigger, breach, flight->catalog);
    if (has_room(flight))
        pull(flight, &trigger, flight->plan.after_ns);
}

void flp_flight_trigger(struct flp_flight *flight, const char *name, const char *story,
                        bool is_last)
{
    struct flp_trigger trigger = { name, .time = flight->now };
    snprintf(trigger.story, sizeof trigger.story, "%s", story);
    if (is_last || has_room(flight))
        pull(flight, &trigger, 0);
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_flight *flight = (struct flp_flight *)self;
    const enum flp_status status =
        flp_consume(flp_past_consumer(&flight->past), events, count, err);
    return status == FLP_OK && flight->plan.condition_count
               ? flp_consume(&flight->sentry.consumer, events, count, err)
               : status;
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    struct flp_flight *flight = (struct flp_flight *)self;
    const struct flp_flight_plan *plan = &flight->plan;
    flight->now = time;
    if (!flight->past.writer)
        return flp_past_init(&flight->past, flight->catalog, time, plan->keep_ns + plan->after_ns,
                             plan->max_bytes, err);
    const enum flp_status status =
        flp_consume_watermark(flp_past_consumer(&flight->past), time, err);
    return status == FLP_OK ? flp_consume_watermark(&flight->sentry.consumer, time, err) : status;
}

enum flp_status flp_flight_open(struct flp_flight *flight, struct flp_catalog *catalog,
                                const struct flp_flight_plan *plan, struct flp_error *err)
{
    *flight = (struct flp_flight){
        .consumer = { .events = on_events, .watermark = on_watermark },
        .listener = { on_breach },
        .plan = *plan,
        .catalog = catalog,
    };
    flp_sentry_init(&flight->sentry, catalog, plan->conditions, plan->condition_count,
                    &flight->listener);
    return flp_series_open(&flight->series, plan->path, '-', DIGITS, err);
}

static void put_date(FILE *out, int64_t time)
{
    const int64_t ago = flp_clock_ns(CLOCK_MONOTONIC) - time;
    const time_t seconds = (flp_clock_ns(CLOCK_REALTIME) - ago) / FLP_SECOND;
    struct tm date;
    char text[64];
    if (localtime_r(&seconds, &date) && strftime(text, sizeof text, "%F %T %Z", &date))
        fprintf(out, " at %s", text);
}

static void put_account(FILE *out, const struct flp_flight *flight, int64_t start)
{
    const struct flp_trigger *first = &flight->first;
    fprintf(out, "Triggered by `%s`", first->name);
    put_date(out, first->time);
    fprintf(out, ", %s %s the trace: %s.", flp_show_ns(llabs(first->time - start)).text,
            first->time >= start ? "into" : "before", first->story);
    if (flight->triggers == 2)
        fprintf(out, " After that, %s.", flight->last.story);
    else if (flight->triggers > 2)
        fprintf(out, " %s more triggers followed; at the last, %s.",
                flp_show_count(flight->triggers - 1).text, flight->last.story);
    if (start > FLP_MAX(first->time - flight->plan.keep_ns, flight->past.start))
        fputs(" No more of the past fitted in --keep-size.", out);
    if (first->item && first->born >= start)
        fprintf(out, " `flowprof why --item %" PRIu64 "` follows that item.", first->item);
    else if (first->item)
        fputs(" That item was born before the trace begins.", out);
}

static enum flp_status describe(struct flp_flight *flight, int64_t start, struct flp_error *err)
{
    char account[2048] = "";
    FILE *out = fmemopen(account, sizeof account - 1, "w");
    if (!out)
        return flp_fail_memory(err);
    put_account(out, flight, start);
    fclose(out);
    struct flp_catalog *catalog = flight->catalog;
    return flp_catalog_put(catalog, FLP_FEATURE_TRIGGER, flight->first.name) &&
                   flp_catalog_put(catalog, FLP_FEATURE_CAVEAT "trigger", account) &&
                   flp_context_note_duration(catalog, flight->now - flight->past.start)
               ? FLP_OK
               : flp_fail_memory(err);
}

enum flp_status flp_flight_write(struct flp_flight *flight, struct flp_error *err)
{
    int64_t start;
    int fd;
    enum flp_status status =
        flp_past_settle(&flight->past, flight->first.time - flight->plan.keep_ns, &start, err);
    if (status == FLP_OK)
        status = describe(flight, start, err);
    flight->triggers = 0;
    if (status == FLP_OK)
        status = flp_series_create(&flight->series, &fd, err);
    if (status != FLP_OK)
        return status;
    flight->files++;
    status = flp_past_write(&flight->past, start, fd, flp_series_last(&flight->series)->path, err);
    const enum flp_status closed =
        flp_series_close_file(&flight->series, &fd, status == FLP_OK ? err : NULL);
    return status == FLP_OK ? closed : status;
}

void flp_flight_free(struct flp_flight *flight)
{
    flp_sentry_free(&flight->sentry);
    flp_past_free(&flight->past);
    flp_series_free(&flight->series);
}
