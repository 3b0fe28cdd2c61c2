/* Known workloads for the end-to-end tests. Each argument is a step, as in `spans=100 die=9`. */
#include <flowprof/collect.h>
#include <flowprof/flowprof.h>

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static flp_stage work;
static struct flp_collection *recording;
static pthread_barrier_t all_alive;

static void check(bool ok, const char *what)
{
    if (!ok) {
        fprintf(stderr, "workload: %s\n", what);
        exit(70);
    }
}

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

static void spans(const char *count)
{
    for (long i = number(count); i > 0; i--) {
        errno = EDOM;
        flp_begin(work, 0);
        flp_end();
        check(errno == EDOM, "errno changed");
    }
}

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Prints the bounds that the span's length must lie within. */
static void timed_span(const char *milliseconds)
{
    const int64_t before = now();
    flp_begin(work, 0);
    const int64_t start = now();
    usleep((useconds_t)number(milliseconds) * 1000);
    const int64_t end = now();
    flp_end();
    printf("%lld %lld\n", (long long)(end - start), (long long)(now() - before));
}

static void *short_life(void *wait_for_the_others)
{
    spans("1");
    if (wait_for_the_others)
        pthread_barrier_wait(&all_alive);
    return NULL;
}

static void crowd(const char *count)
{
    static pthread_t threads[1000];
    const unsigned size = (unsigned)number(count);
    pthread_barrier_init(&all_alive, NULL, size + 1);
    for (unsigned i = 0; i < size; i++)
        check(pthread_create(&threads[i], NULL, short_life, &all_alive) == 0, "no thread");
    spans("200000");
    pthread_barrier_wait(&all_alive);
    for (unsigned i = 0; i < size; i++)
        pthread_join(threads[i], NULL);
}

static void churn(const char *count)
{
    for (long i = number(count); i > 0; i--) {
        pthread_t thread;
        check(pthread_create(&thread, NULL, short_life, NULL) == 0, "no thread");
        pthread_join(thread, NULL);
    }
}

/* Each child finishes an item of the parent's and one of its own. */
static void forks(const char *count)
{
    const flp_stage source = flp_declare_source("source", NULL);
    for (long i = number(count); i > 0; i--) {
        const flp_item inherited = flp_born(source);
        const pid_t child = fork();
        if (child == 0) {
            spans("10");
            flp_done(flp_declare_stage("child", NULL), inherited);
            flp_done(work, flp_born(source));
            _exit(flp_collect_stop(recording, NULL) != FLP_OK);
        }
        int status;
        check(waitpid(child, &status, 0) == child && status == 0, "the child failed");
    }
}

static void every_call(const char *unused)
{
    (void)unused;
    const struct flp_stage_opts camera = { sizeof camera, "yard/north", "v4l2" };
    const flp_stage source = flp_declare_source("camera", &camera);
    const struct flp_stream_opts bounds = {
        sizeof bounds, "yard", source, work, 4, 500, 6000, FLP_FULL_DROPS_OLDEST, 1
    };
    const flp_stream stream = flp_declare_stream("frames", &bounds);
    const flp_key key = flp_declare_key("key");
    flp_metadata("site", "old");
    flp_metadata("site", "Zürich");
    const flp_item pair[] = { flp_born(source), flp_born_due(source, now() - 1000000000) };
    flp_send(stream, pair[0]);
    flp_receive(stream, pair[0]);
    flp_begin_kind(work, pair[0], FLP_SPAN_OPEN);
    flp_attribute_int(key, -5);
    flp_attribute_real(key, 2.5);
    flp_attribute_text(key, "héllo");
    flp_wait(FLP_WAIT_DEVICE, work);
    flp_resume();
    flp_waited(FLP_WAIT_FULL, stream, 7);
    flp_end();
    flp_worked(work, pair[1], 9);
    const flp_item batch = flp_derive(pair, 2);
    flp_async_end(flp_async_begin(work, batch));
    flp_done(work, flp_derive_part(batch, 1));
    flp_drop(stream, flp_derive(&batch, 1), FLP_DROP_LATE);
    flp_release(batch);
    flp_counter(key, 0.25);
    flp_sample_cpu();
}

static void misuse(const char *unused)
{
    (void)unused;
    static char huge[1 << 20];
    memset(huge, 'n', sizeof huge - 1);
    flp_end();
    flp_resume();
    flp_async_end(12345);
    flp_metadata(NULL, NULL);
    flp_metadata(huge, huge);
    flp_release(flp_derive(NULL, 3));
    const flp_stage odd[] = { flp_declare_stage(NULL, NULL), flp_declare_stage(huge, NULL),
                              flp_declare_stage("no size", &(struct flp_stage_opts){ 0 }), 999999 };
    for (size_t i = 0; i < sizeof odd / sizeof *odd; i++) {
        flp_begin(odd[i], 0);
        flp_attribute_text(0, i % 2 ? huge : NULL);
        flp_end();
    }
    for (int i = 0; i < 5000; i++)
        flp_begin(work, 0);
}

static void many_names(const char *count)
{
    for (long i = number(count); i > 0; i--) {
        char name[1000];
        snprintf(name, sizeof name, "%900ld", i);
        flp_declare_stage(name, NULL);
    }
}

static void start(const char *path)
{
    struct flp_error error = { "" };
    check(flp_collect_start(&recording, path, NULL, &error) == FLP_OK, error.message);
}

static void start_inside_span(const char *path)
{
    flp_begin(flp_declare_stage("outer", NULL), 0);
    start(path);
    flp_end();
}

static void stop(const char *unused)
{
    (void)unused;
    struct flp_error error = { "" };
    check(flp_collect_stop(recording, &error) == FLP_OK, error.message);
    recording = NULL;
}

/* Says its pid, then waits for a line. */
static void prompt(const char *unused)
{
    (void)unused;
    char line[16];
    printf("%d\n", getpid());
    check(fflush(stdout) == 0 && fgets(line, sizeof line, stdin), "no line to go on with");
}

static void on_interrupt(int signal_number)
{
    (void)signal_number;
}

/* Says its pid, then returns at the first SIGINT. A second one ends the process. */
static void await_interrupt(const char *unused)
{
    (void)unused;
    sigset_t interrupt, before;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_BLOCK, &interrupt, &before);
    sigaction(SIGINT,
              &(struct sigaction){ .sa_handler = on_interrupt, .sa_flags = (int)SA_RESETHAND },
              NULL);
    printf("%d\n", getpid());
    fflush(stdout);
    sigsuspend(&before);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static void nap(const char *milliseconds)
{
    usleep((useconds_t)number(milliseconds) * 1000);
}

static void die(const char *signal_number)
{
    signal((int)number(signal_number), SIG_DFL);
    raise((int)number(signal_number));
}

static void close_descriptors(const char *unused)
{
    (void)unused;
    for (int fd = STDERR_FILENO + 1; fd < 256; fd++)
        close(fd);
}

static void say_if_recording(const char *unused)
{
    (void)unused;
    puts(flp_recording() ? "on" : "off");
}

static const struct {
    const char *name;
    void (*run)(const char *value);
} steps[] = {
    { "spans", spans },
    { "timed", timed_span },
    { "crowd", crowd },
    { "churn", churn },
    { "forks", forks },
    { "every-call", every_call },
    { "misuse", misuse },
    { "names", many_names },
    { "start", start },
    { "start-inside-span", start_inside_span },
    { "stop", stop },
    { "prompt", prompt },
    { "await-interrupt", await_interrupt },
    { "nap", nap },
    { "die", die },
    { "close-fds", close_descriptors },
    { "is-on", say_if_recording },
};

int main(int argc, char **argv)
{
    work = flp_declare_stage("work", NULL);
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "exec") == 0) {
            argv[i] = argv[0];
            check(execv(argv[0], argv + i) == 0, "cannot exec");
        }
        char *value = argv[i];
        const char *name = strsep(&value, "=");
        size_t step = 0;
        while (strcmp(steps[step].name, name) != 0)
            check(++step < sizeof steps / sizeof *steps, "no such step");
        steps[step].run(value);
    }
    return 0;
}
