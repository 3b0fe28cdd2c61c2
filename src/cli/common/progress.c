#include "cli/common/progress.h"

#include "base/thread.h"
#include "base/units.h"
#include "cli/common/budget.h"
#include "cli/common/output.h"

#include <sys/stat.h>
#include <unistd.h>

#define LOOK_EVERY_NS (20 * FLP_MS)
#define LOOKS_PER_DRAWING 5
#define SHOW_AFTER_NS FLP_SECOND
#define BAR "####################"

struct phase {
    const char *name; /* NULL between phases */
    int64_t start;
    uint64_t all; /* 0 if it is not known */
    _Atomic uint64_t done;
    bool is_of_bytes, has_unknown_size;
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t stop;
    pthread_t thread;
    bool is_running, is_drawn, holds_whole;
    size_t files, tasks, threads; /* of the reading; a task's memory is freed when it ends */
    struct phase phase, errand;
} watch = { .lock = PTHREAD_MUTEX_INITIALIZER, .stop = PTHREAD_COND_INITIALIZER };

static double share_done(const struct phase *phase)
{
    return phase->name && phase->all && !phase->has_unknown_size
               ? fmin(flp_ratio(phase->done, phase->all), 1)
               : (double)NAN;
}

static void wipe(void)
{
    if (watch.is_drawn)
        fputs("\r\033[K", stderr);
    fflush(stderr);
    watch.is_drawn = false;
}

/* False, and it draws nothing, unless the phase has lasted long enough. */
static bool draw(const struct phase *phase)
{
    const int64_t age = flp_clock_ns(CLOCK_MONOTONIC) - phase->start;
    if (!phase->name || age < SHOW_AFTER_NS)
        return false;
    const double share = share_done(phase);
    if (!isnan(share))
        fprintf(stderr, "\r%s [%-*.*s] %3.0f%%\033[K", phase->name, (int)strlen(BAR),
                (int)(share * (double)strlen(BAR)), BAR, floor(100 * share));
    else if (phase->is_of_bytes)
        fprintf(stderr, "\r%s %s\033[K", phase->name, flp_show_bytes(phase->done).text);
    else
        fprintf(stderr, "\r%s %d s\033[K", phase->name, (int)(age / FLP_SECOND));
    fflush(stderr);
    return watch.is_drawn = true;
}

static const char *way_to_need_less(void)
{
    if (watch.threads > 1)
        return "several files are read at once, so lower -j, or ";
    if (!watch.holds_whole)
        return "take a window of the trace with --from and --to-time, or ";
    return watch.files > 1 && watch.tasks <= 1
               ? "this format is held whole, so take fewer files at a time, or "
               : "this format is held whole, so ";
}

/* Only what is held from the first byte to the last grows with the share that has been read. */
static void give_up(uint64_t used, uint64_t allowed)
{
    const double share = watch.phase.is_of_bytes && watch.tasks <= 1 ? share_done(&watch.phase) : 1;
    const bool can_tell = share >= 0.01 && share < 1;
    wipe();
    fprintf(stderr, "flowprof: this needs %s %s of memory, and may have only %s; %s%s\n",
            can_tell ? "about" : "more than",
            flp_show_bytes(can_tell ? (uint64_t)((double)used / share) : used).text,
            flp_show_bytes(allowed).text, way_to_need_less(),
            cli_budget.memory ? "raise --memory" : "run it where more is free");
    fflush(stderr);
    cli_output_abandon();
    _exit(CLI_FAILED);
}

/* False once it is to stop. */
static bool rest(void)
{
    const int64_t time = flp_clock_ns(CLOCK_REALTIME) + LOOK_EVERY_NS;
    if (watch.is_running)
        pthread_cond_timedwait(&watch.stop, &watch.lock,
                               &(struct timespec){ time / FLP_SECOND, time % FLP_SECOND });
    return watch.is_running;
}

static void *keep_watch(void *unused)
{
    const char *term = getenv("TERM");
    const bool may_draw = isatty(STDERR_FILENO) && !(term && strcmp(term, "dumb") == 0);
    uint64_t allowed = 0;
    pthread_mutex_lock(&watch.lock);
    for (unsigned looks = 0; rest(); looks++) {
        const uint64_t used = cli_memory_in_use();
        /* Others may have taken or freed memory meanwhile. */
        if (looks % LOOKS_PER_DRAWING == 0 || used > allowed)
            allowed = cli_budget_memory();
        if (used > allowed)
            give_up(used, allowed);
        if (may_draw && looks % LOOKS_PER_DRAWING == 0 && !draw(&watch.errand))
            draw(&watch.phase);
    }
    pthread_mutex_unlock(&watch.lock);
    return unused;
}

static void begin_phase(struct phase *phase, const char *name, bool is_of_bytes)
{
    *phase = (struct phase){ name, flp_clock_ns(CLOCK_MONOTONIC), .is_of_bytes = is_of_bytes };
    if (!watch.is_running)
        watch.is_running = flp_thread_start(&watch.thread, keep_watch, NULL) == 0;
}

void cli_progress_expect(const char *path)
{
    struct stat file;
    const bool is_file =
        (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &file) : stat(path, &file)) == 0 &&
        S_ISREG(file.st_mode);
    pthread_mutex_lock(&watch.lock);
    if (!watch.phase.name)
        begin_phase(&watch.phase, "Reading", true);
    watch.phase.all += is_file ? (uint64_t)file.st_size : 0;
    watch.phase.has_unknown_size |= !is_file;
    watch.files++;
    pthread_mutex_unlock(&watch.lock);
}

enum flp_status cli_progress_open(struct flp_input *in, const char *path, struct flp_error *err)
{
    const enum flp_status status = flp_input_open(in, path, err);
    watch.phase.done += in->bytes_fetched;
    in->tally = &watch.phase.done;
    return status;
}

void cli_progress_note_whole(void)
{
    pthread_mutex_lock(&watch.lock);
    watch.holds_whole = true;
    pthread_mutex_unlock(&watch.lock);
}

void cli_progress_hide(void)
{
    pthread_mutex_lock(&watch.lock);
    wipe();
}

void cli_progress_show(void)
{
    pthread_mutex_unlock(&watch.lock);
}

void cli_progress_end(void)
{
    cli_progress_hide();
    watch.phase.name = NULL;
    watch.tasks = watch.threads = 0;
    cli_progress_show();
}

void cli_progress_read(struct flp_tasks *tasks, size_t threads)
{
    pthread_mutex_lock(&watch.lock);
    watch.tasks = tasks->count;
    watch.threads = FLP_MIN(threads, tasks->count);
    pthread_mutex_unlock(&watch.lock);
    flp_crew_run(tasks, threads);
    cli_progress_end();
}

_Atomic uint64_t *cli_progress_begin_errand(const char *name, uint64_t all)
{
    pthread_mutex_lock(&watch.lock);
    begin_phase(&watch.errand, name, false);
    watch.errand.all = all;
    pthread_mutex_unlock(&watch.lock);
    return &watch.errand.done;
}

void cli_progress_end_errand(void)
{
    pthread_mutex_lock(&watch.lock);
    watch.errand.name = NULL;
    if (!watch.phase.name)
        wipe();
    pthread_mutex_unlock(&watch.lock);
}

static void count_trials(size_t done, size_t all)
{
    pthread_mutex_lock(&watch.lock);
    if (!watch.phase.name)
        begin_phase(&watch.phase, "Predicting", false);
    watch.phase.all = all;
    watch.phase.done = done;
    pthread_mutex_unlock(&watch.lock);
    if (done >= all)
        cli_progress_end();
}

flp_progress *cli_trial_progress(void)
{
    return count_trials;
}

void cli_progress_stop(void)
{
    cli_progress_hide();
    const bool was_running = watch.is_running;
    watch.is_running = false;
    pthread_cond_signal(&watch.stop);
    cli_progress_show();
    if (was_running)
        pthread_join(watch.thread, NULL);
}
