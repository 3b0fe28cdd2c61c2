#include "cli/session/flight.h"

#include "base/units.h"
#include "cli/common/guess.h"
#include "model/labels.h"

#include <stdlib.h>

#define DEFAULT_AFTER_NS (2 * FLP_SECOND)
#define DEFAULT_BYTES (UINT64_C(64) << 20)
#define DEFAULT_FILES 10
#define MIN_KEEP_NS (100 * FLP_MS)
#define MIN_BYTES (UINT64_C(1) << 20)
/* By then a pipeline has as a rule declared its sources. */
#define CHECK_NAMES_AFTER_NS (10 * FLP_SECOND)

static int add_rule(struct cli_flight *flight, const char *rule)
{
    struct flp_condition condition;
    struct flp_error err;
    if (flp_condition_parse(&condition, rule, &err) != FLP_OK)
        return cli_fail("--when %s", err.message);
    if (condition.kind == FLP_WHEN_EXIT) {
        flight->writes_at_exit = true;
        return CLI_GO_ON;
    }
    return cli_require_memory(flp_array_add(&flight->conditions, condition));
}

int cli_flight_check(struct cli_flight *flight)
{
    struct flp_flight_plan *plan = &flight->plan;
    const char *stray = flight->rules.count               ? "--when"
                        : plan->after_ns != CLI_NOT_GIVEN ? "--after"
                        : plan->max_bytes                 ? "--keep-size"
                        : plan->max_files                 ? "--max-files"
                                                          : NULL;
    if (!cli_flight_is_wanted(flight))
        return stray ? cli_fail("%s needs --keep, as in `--keep 30s`", stray) : CLI_GO_ON;
    if (plan->keep_ns < MIN_KEEP_NS)
        return cli_fail("--keep needs a time of 100ms or more");
    if (plan->max_bytes && plan->max_bytes < MIN_BYTES)
        return cli_fail("--keep-size needs a size of 1M or more");
    if (plan->after_ns == CLI_NOT_GIVEN)
        plan->after_ns = FLP_MIN(plan->keep_ns / 2, DEFAULT_AFTER_NS);
    plan->max_bytes = plan->max_bytes ? plan->max_bytes : DEFAULT_BYTES;
    plan->max_files = plan->max_files ? plan->max_files : DEFAULT_FILES;
    flight->writes_at_exit = flight->rules.count == 0;
    int result = CLI_GO_ON;
    for (size_t i = 0; result == CLI_GO_ON && i < flight->rules.count; i++)
        result = add_rule(flight, flight->rules.at[i]);
    return result;
}

int cli_flight_open(struct cli_flight *flight, struct cli_session *session, const char *path)
{
    flight->plan.path = path;
    flight->plan.conditions = flight->conditions.at;
    flight->plan.condition_count = flight->conditions.count;
    session->own_signal = SIGUSR2;
    struct flp_error err;
    enum flp_status status =
        flp_flight_open(&flight->recorder, &session->capture.catalog, &flight->plan, &err);
    if (status == FLP_OK)
        status = flp_capture_add(&session->capture, &flight->recorder.consumer, &err);
    return cli_require(status, &err);
}

static void write_file(struct cli_flight *flight)
{
    struct flp_flight *recorder = &flight->recorder;
    struct flp_error err;
    const bool written = flp_flight_write(recorder, &err) == FLP_OK;
    flight->failed |= !written;
    if (!written)
        cli_warn("%s; it was to show that %s", err.message, recorder->first.story);
    else if (!flight->quiet)
        cli_warn("wrote %s: %s", flp_series_last(&recorder->series)->path, recorder->first.story);
}

static void warn_unless_source(const struct flp_catalog *catalog,
                               const struct flp_condition *condition)
{
    struct cli_guess guess = { .typed = condition->source };
    for (uint32_t id = 1; id < catalog->names.count; id++) {
        if (!flp_catalog_is_source(catalog, id))
            continue;
        if (flp_name_answers_to(&catalog->names.at[id], condition->source))
            return;
        cli_guess_offer(&guess, catalog->names.at[id].name);
    }
    cli_warn("--when `%s`: so far no source is called `%s`%s", condition->text, condition->source,
             cli_guess_text(&guess, "", ""));
}

static void check_names(struct cli_flight *flight)
{
    for (size_t i = 0; !flight->names_checked && i < flight->conditions.count; i++)
        if (*flight->conditions.at[i].source)
            warn_unless_source(flight->recorder.catalog, &flight->conditions.at[i]);
    flight->names_checked = true;
}

static void take_signal(struct cli_flight *flight, struct cli_session *session)
{
    if (session->signalled)
        flp_flight_trigger(&flight->recorder, "signal", "flowprof got SIGUSR2", false);
    session->signalled = false;
}

void cli_flight_tend(struct cli_flight *flight, struct cli_session *session)
{
    struct flp_flight *recorder = &flight->recorder;
    take_signal(flight, session);
    if (recorder->now - session->started >= CHECK_NAMES_AFTER_NS)
        check_names(flight);
    if (!flp_flight_is_due(recorder))
        return;
    write_file(flight);
    if (recorder->files == flight->plan.max_files && !flight->quiet)
        cli_warn("that reaches --max-files; only the end of the run can trigger another file");
}

/* The status of a process that is not our child is not known, so any end of it counts. */
static bool tell_death(const struct cli_session *session, char *story, size_t room)
{
    const struct cli_child *child = &session->child;
    const bool was_asked_to = session->interrupted && (child->exit_code == 128 + SIGINT ||
                                                       child->exit_code == 128 + SIGTERM ||
                                                       child->exit_code == 128 + SIGHUP);
    if (!session->ended || was_asked_to)
        return false;
    if (session->pid)
        snprintf(story, room, "process %d ended", session->target.pid);
    else if (child->fatal_signal)
        snprintf(story, room, "the command was ended by signal %d (%s)", child->fatal_signal,
                 strsignal(child->fatal_signal));
    else
        snprintf(story, room, "the command exited with status %d", child->exit_code);
    return session->pid || child->exit_code;
}

bool cli_flight_land(struct cli_flight *flight, struct cli_session *session)
{
    struct flp_flight *recorder = &flight->recorder;
    if (session->status != FLP_OK || session->counts.events == 0)
        return !flight->failed;
    char story[128];
    take_signal(flight, session);
    check_names(flight);
    if (tell_death(session, story, sizeof story))
        flp_flight_trigger(recorder, "death", story, true);
    else if (flight->writes_at_exit)
        flp_flight_trigger(recorder, "exit", "the recording ended", true);
    if (recorder->triggers)
        write_file(flight);
    if (recorder->missed)
        cli_warn("%s trigger%s came after --max-files was reached",
                 flp_show_count(recorder->missed).text, flp_plural(recorder->missed));
    if (recorder->files == 0 && !flight->failed && !flight->quiet)
        cli_warn("nothing triggered, so no file was written");
    return !flight->failed;
}

void cli_flight_free(struct cli_flight *flight)
{
    flp_flight_free(&flight->recorder);
    free(flight->conditions.at);
    free(flight->rules.at);
}
