/* `flowprof top`: live figures on the terminal, or as lines. */
#include "cli/session/live.h"
#include "live/top/lines.h"
#include "live/top/screen.h"

#include <fcntl.h>
#include <unistd.h>

/* The command's output is drawn no more often than this. */
#define OUTPUT_REDRAW_NS (100 * FLP_MS)
#define MAX_KEYS_PER_ROUND 64

struct top {
    struct cli_session session;
    struct cli_live live;
    struct flp_panes panes;
    struct flp_board board;
    bool has_screen;
    char subject[512];
    uint64_t output_revision;
    int64_t output_drawn_at;
};

static void check_memory(struct top *top, bool ok)
{
    struct flp_error err;
    cli_session_check(&top->session, ok ? FLP_OK : flp_fail_memory(&err), &err);
}

/* True if there was a new snapshot. */
static bool take_figures(struct top *top)
{
    const struct flp_snapshot *latest = flp_live_snapshot(top->live.figures);
    if (latest == top->panes.snapshot || top->board.is_paused)
        return false;
    check_memory(top, flp_panes_fill(&top->panes, latest));
    return true;
}

/* A run that was shorter than one refresh has figures all the same. */
static bool take_last_figures(struct top *top)
{
    struct flp_error err;
    if (top->session.status == FLP_OK && flp_live_snapshot(top->live.figures)->uptime_ns == 0)
        cli_session_check(&top->session, flp_live_flush(top->live.figures, &err), &err);
    return take_figures(top) && top->session.status == FLP_OK;
}

/* A reader that has had enough, as `head` does, ends the run as `q` would. */
static void print_lines(struct top *top)
{
    check_memory(top, flp_top_print_lines(stdout, &top->panes));
    struct flp_error err;
    if (fflush(stdout) == 0)
        return;
    if (errno == EPIPE)
        top->session.stopping = true;
    else
        cli_session_check(&top->session, flp_fail_errno(&err, "cannot write the output"), &err);
}

static void watch_in_lines(struct top *top)
{
    while (cli_session_round(&top->session))
        if (take_figures(top))
            print_lines(top);
    if (take_last_figures(top) && !cli_session_is_silent(&top->session))
        print_lines(top);
}

static bool take_keys(struct top *top, struct flp_screen *screen)
{
    int count = 0;
    for (enum flp_press press; count < MAX_KEYS_PER_ROUND && (press = flp_screen_key(screen));
         count++) {
        top->session.stopping |= press == FLP_PRESS_QUIT;
        flp_board_press(&top->board, press);
    }
    return count > 0;
}

static bool has_new_output(struct top *top)
{
    const int64_t now = flp_clock_ns(CLOCK_MONOTONIC);
    const uint64_t before = top->output_revision;
    if (!top->board.console || now - top->output_drawn_at < OUTPUT_REDRAW_NS)
        return false;
    top->output_drawn_at = now;
    flp_console_count(top->board.console, &top->output_revision);
    return top->output_revision != before;
}

static void run_screen(struct top *top)
{
    struct flp_screen *screen;
    struct flp_error err;
    cli_session_check(&top->session, flp_screen_open(&screen, &err), &err);
    for (bool is_stale = true; cli_session_round(&top->session); is_stale = false) {
        is_stale |= take_keys(top, screen);
        is_stale |= take_figures(top);
        is_stale |= has_new_output(top);
        if (is_stale)
            check_memory(top, flp_screen_draw(screen, &top->board));
    }
    flp_screen_close(screen);
}

/* Our own warnings go where the command's output does, while the screen is up. */
static void watch_on_screen(struct top *top)
{
    struct flp_console *console = top->board.console;
    const int terminal =
        console && isatty(STDERR_FILENO) ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0) : -1;
    if (terminal >= 0)
        dup2(flp_console_fd(console), STDERR_FILENO);
    run_screen(top);
    if (terminal >= 0) {
        dup2(terminal, STDERR_FILENO);
        close(terminal);
    }
    if (console)
        flp_console_pass_on(console, stdout);
    if (top->session.stopping)
        return;
    take_last_figures(top);
    if (top->session.status == FLP_OK && !cli_session_is_silent(&top->session))
        check_memory(top, flp_board_print(&top->board, stdout));
}

static void name_subject(struct top *top)
{
    const struct cli_session *session = &top->session;
    char *subject = top->subject, path[64], program[32] = "";
    for (size_t i = 0, used = 0; i < session->command.count && used < sizeof top->subject; i++)
        used += (size_t)snprintf(subject + used, sizeof top->subject - used, "%s%s", i ? " " : "",
                                 i ? session->command.at[i] : basename(session->command.at[0]));
    if (!session->pid)
        return;
    snprintf(path, sizeof path, "/proc/%d/comm", (int)session->pid);
    FILE *file = fopen(path, "re");
    if (file && fgets(program, sizeof program, file))
        program[strcspn(program, "\n")] = '\0';
    if (file)
        fclose(file);
    snprintf(subject, sizeof top->subject, "%s, process %d", program, (int)session->pid);
}

static int prepare_terminal(struct top *top)
{
    struct flp_error err;
    if (flp_screen_probe(&top->has_screen, &err) != FLP_OK)
        return cli_fail("%s", err.message);
    name_subject(top);
    top->board = (struct flp_board){ .panes = &top->panes, .subject = top->subject };
    if (!top->has_screen || top->session.pid)
        return CLI_GO_ON;
    if (flp_console_new(&top->board.console, &err) != FLP_OK)
        return cli_fail("%s", err.message);
    top->session.command_output = flp_console_fd(top->board.console);
    return CLI_GO_ON;
}

static int watch(struct top *top)
{
    int result = prepare_terminal(top);
    if (result == CLI_GO_ON)
        result = cli_session_open(&top->session, NULL);
    if (result == CLI_GO_ON)
        result = cli_live_open(&top->live, &top->session);
    if (result == CLI_GO_ON)
        result = cli_session_start(&top->session);
    if (result != CLI_GO_ON)
        return result;
    take_figures(top);
    if (top->has_screen)
        watch_on_screen(top);
    else
        watch_in_lines(top);
    return cli_session_end(&top->session);
}

static int run(const struct cli_command *self, char **argv)
{
    static struct top top = { .live.opts.recycles = true };
    const char *column = NULL;
    const struct cli_option options[] = {
        { "sort", 0, CLI_TEXT, &column, "COLUMN", "sort by this wherever it shows, as in p99" },
        CLI_WINDOW_OPTIONS(&top.live),
        { 0 },
    };
    flp_panes_init(&top.panes);
    int result = cli_session_parse(&top.session, self, options, argv);
    if (result == CLI_GO_ON && column && !flp_panes_order_by(&top.panes, column))
        result =
            cli_fail("no column is called `%s`; try name, fps, p50, p99, busy or depth", column);
    if (result == CLI_GO_ON)
        result = watch(&top);
    flp_console_free(top.board.console);
    flp_panes_free(&top.panes);
    cli_live_close(&top.live);
    cli_session_free(&top.session);
    return result;
}

const struct cli_command cli_top = {
    .name = "top",
    .arguments = "[OPTION]... (-- COMMAND... | -p PID)",
    .purpose = "Show live rates, latencies, queues, drops and the bottleneck",
    .run = run,
};
