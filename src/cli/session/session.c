#include "cli/session/session.h"

#include "base/units.h"
#include "cli/session/environment.h"

#include <limits.h>
#include <stdlib.h>

#define NO_DURATION (-1)

static bool is_attaching(const struct cli_session *session)
{
    return session->pid != 0;
}

static int check_flags(const struct cli_session *session, const char *name)
{
    if (session->command.count == 0 && !is_attaching(session))
        return cli_fail("%s needs a command, as in `flowprof %s -- gst-launch-1.0 ...`, or -p PID",
                        name, name);
    if (session->command.count && is_attaching(session))
        return cli_fail("%s takes a command or -p PID, not both; to stop after a time, use "
                        "--duration",
                        name);
    if (session->pid > INT_MAX)
        return cli_fail("there is no process %llu", (unsigned long long)session->pid);
    if (session->pool_bytes && is_attaching(session))
        return cli_fail("a running process has its pool already; to size it, start the process "
                        "with " FLP_ENV_POOL "=BYTES");
    if (session->pool_bytes &&
        (session->pool_bytes < FLP_POOL_MIN_BYTES || session->pool_bytes > FLP_POOL_MAX_BYTES))
        return cli_fail("--pool needs a size from 64K to 1G");
    return session->duration_ns ? CLI_GO_ON : cli_fail("--duration needs a time above zero");
}

int cli_session_parse(struct cli_session *session, const struct cli_command *command,
                      const struct cli_option *own_options, char **argv)
{
    const struct cli_option common[] = {
        { "pid", 'p', CLI_COUNT, &session->pid, "PID", "attach to this process, and run none" },
        { "duration", 0, CLI_DURATION, &session->duration_ns, "TIME",
          "stop after this long; a command is then interrupted" },
        { "pool", 0, CLI_BYTES, &session->pool_bytes, "SIZE",
          "shared memory per process; 32M by default" },
        { 0 },
    };
    const struct cli_syntax syntax = { command, own_options, common, true };
    session->duration_ns = NO_DURATION;
    const int result = cli_parse(&syntax, argv, &session->command);
    return result == CLI_GO_ON ? check_flags(session, command->name) : result;
}

int cli_session_open(struct cli_session *session, const char *path)
{
    session->listener.fd = session->target.fd = -1;
    session->is_open = true;
    struct flp_error err;
    if (flp_capture_open(&session->capture, path, &err) != FLP_OK)
        return cli_fail("%s", err.message);
    cli_signals_hold(&session->signals);
    return CLI_GO_ON;
}

static enum flp_status launch(struct cli_session *session, struct flp_error *err)
{
    enum flp_status status =
        flp_listener_open(&session->listener, session->capture.clock.source, err);
    if (status == FLP_OK)
        status = cli_export_collector(session->listener.name, session->pool_bytes, err);
    if (status == FLP_OK)
        status = cli_export_library(err);
    if (status == FLP_OK)
        status = cli_export_tracer(&session->has_tracer, err);
    if (status != FLP_OK)
        return status;
    if (!cli_words_add(&session->command, NULL))
        return flp_fail_memory(err);
    return cli_child_start(&session->child, session->command.at, &session->signals.before,
                           session->command_output, err);
}

int cli_session_start(struct cli_session *session)
{
    struct flp_capture *capture = &session->capture;
    struct flp_error err;
    const enum flp_status status =
        is_attaching(session)
            ? flp_target_attach(&session->target, (pid_t)session->pid, capture->collector, &err)
            : launch(session, &err);
    if (status != FLP_OK)
        return cli_fail("%s", err.message);
    session->started = flp_clock_ns(CLOCK_MONOTONIC);
    const struct flp_subject subject = { is_attaching(session) ? NULL : session->command.at,
                                         (pid_t)session->pid, session->no_context };
    cli_session_check(session, flp_capture_describe(capture, &subject, &err), &err);
    cli_session_check(session, flp_capture_start(capture, FLP_DEFAULT_FLUSH_NS, &err), &err);
    return CLI_GO_ON;
}

void cli_session_check(struct cli_session *session, enum flp_status status,
                       const struct flp_error *err)
{
    if (status == FLP_OK || session->status != FLP_OK)
        return;
    session->status = status;
    session->error = *err;
    session->is_over = true;
}

static void rest(struct cli_session *session, int64_t ns)
{
    siginfo_t info;
    int number = cli_signals_wait(&session->signals, ns, &info);
    if (number && number == session->own_signal) {
        session->signalled = true;
        number = 0;
    }
    session->interrupted |= number == SIGINT || number == SIGTERM || number == SIGHUP;
    if (is_attaching(session)) {
        session->stopping |= number && number != SIGCHLD;
        session->ended = flp_target_has_ended(&session->target);
    } else {
        cli_child_tend(&session->child, number ? &info : NULL);
        session->ended = session->child.ended;
    }
}

static bool time_is_up(const struct cli_session *session)
{
    return session->duration_ns != NO_DURATION &&
           flp_clock_ns(CLOCK_MONOTONIC) - session->started >= session->duration_ns;
}

bool cli_session_round(struct cli_session *session)
{
    if (session->is_over)
        return false;
    struct flp_capture *capture = &session->capture;
    rest(session, flp_collector_rest_ns(capture->collector));
    session->stopping |= time_is_up(session);
    session->is_over = session->stopping || session->ended;

    struct flp_listener *listener = is_attaching(session) ? NULL : &session->listener;
    const uint64_t refused = session->listener.refused;
    struct flp_error err;
    cli_session_check(session,
                      session->is_over ? flp_capture_finish(capture, listener, &err)
                                       : flp_capture_poll(capture, listener, &err),
                      &err);
    session->counts = flp_collector_counts(capture->collector);
    if (session->listener.refused && !refused)
        cli_warn("%s; it runs unrecorded", session->listener.first_refusal.message);
    return !session->is_over;
}

static void hint_at_silence(const struct cli_session *session)
{
    const char *program = is_attaching(session) ? NULL : session->command.at[0];
    if (!program)
        cli_warn("nothing was recorded: in process %d no span began and no buffer flowed. Is its "
                 "pipeline running?",
                 session->target.pid);
    else if (session->counts.processes > 0)
        cli_warn("nothing was recorded: `%s` loaded flowprof, but no span began and no buffer "
                 "flowed. Did the pipeline start?",
                 program);
    else if (!session->has_tracer)
        cli_warn("nothing was recorded: `%s` does not use libflowprof, and this flowprof has no "
                 "GStreamer tracer. For that, install libgstreamer1.0-dev and build again.",
                 program);
    else
        cli_warn(
            "nothing was recorded: `%s` used neither GStreamer nor libflowprof, or it lost the "
            "environment or the network namespace on the way, as under sudo, ssh or docker.",
            program);
}

/* A failure of ours ends the recording, never the command. */
static void see_command_out(struct cli_session *session)
{
    while (!session->ended) {
        if (session->stopping || time_is_up(session))
            cli_child_interrupt(&session->child);
        rest(session, FLP_ROUND_NS);
    }
}

int cli_session_end(struct cli_session *session)
{
    flp_listener_close(&session->listener, session->capture.collector);
    flp_capture_release(&session->capture);
    if (session->status != FLP_OK)
        cli_warn("%s; the recording ends here%s", session->error.message,
                 session->ended || is_attaching(session) ? "" : ", and the command runs on");
    if (!is_attaching(session))
        see_command_out(session);
    cli_signals_release(&session->signals);

    const bool ok = session->status == FLP_OK && session->listener.refused == 0;
    if (session->listener.refused > 1)
        cli_warn("%s processes ran unrecorded", flp_show_count(session->listener.refused).text);
    if (ok && cli_session_is_silent(session))
        hint_at_silence(session);
    return session->child.exit_code || ok ? session->child.exit_code : CLI_FAILED;
}

void cli_session_free(struct cli_session *session)
{
    if (session->is_open) {
        flp_listener_close(&session->listener, session->capture.collector);
        flp_target_close(&session->target);
        flp_capture_close(&session->capture);
    }
    free(session->command.at);
}
