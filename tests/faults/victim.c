/* An application to be killed, or to lose its collector. Its workers record the numbered events of
 * truth.h, each on a new thread now and then, and keep count in a file that outlasts them.
 * Usage: TRUTH_FILE REST_US
 * It prints its pid. After a line on its input, or the end of that, each worker records some more,
 * and it prints "unharmed". */
#include "base/util.h"
#include "faults/truth.h"

#include <flowprof/flowprof.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define BURSTS_PER_THREAD 200
#define CLOSING_BURSTS 300

static struct truth *truths;
static useconds_t rest_us;
static atomic_bool is_closing;

static void check(bool ok, const char *what)
{
    if (!ok) {
        fprintf(stderr, "victim: %s\n", what);
        _exit(70);
    }
}

static void record_event(flp_stage stage, flp_key key, uint64_t id)
{
    char text[24];
    errno = EDOM;
    switch (form_of(id)) {
    case FORM_SPAN:
        flp_worked(stage, id, 1);
        break;
    case FORM_TEXT:
        snprintf(text, sizeof text, "%" PRIu64, id);
        flp_attribute_text(key, text);
        break;
    default:
        flp_release(id);
    }
    check(errno == EDOM, "errno changed");
}

static void record_burst(struct truth *truth)
{
    const uint64_t burst = truth->finished / BURST_EVENTS;
    char name[24];
    snprintf(name, sizeof name, "%" PRIu64, stage_number(truth->finished + 1));
    const flp_stage stage = flp_declare_stage(name, NULL);
    const flp_key key = flp_declare_key("id");
    for (int i = 0; i < BURST_EVENTS; i++) {
        const uint64_t number = truth->finished + 1;
        truth->started = number;
        record_event(stage, key, event_id((uint64_t)(truth - truths), number));
        truth->finished = number;
    }
    truth->burst_ended[burst] = flp_clock_ns(CLOCK_MONOTONIC);
}

static bool may_go_on(const struct truth *truth)
{
    return !is_closing && truth->finished / BURST_EVENTS < MAX_BURSTS - CLOSING_BURSTS;
}

static void *live_briefly(void *truth)
{
    for (int i = 0; i < BURSTS_PER_THREAD && may_go_on(truth); i++) {
        record_burst(truth);
        if (rest_us)
            usleep(rest_us);
    }
    return NULL;
}

static void *work(void *truth)
{
    while (may_go_on(truth)) {
        pthread_t thread;
        check(pthread_create(&thread, NULL, live_briefly, truth) == 0, "no thread");
        pthread_join(thread, NULL);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    check(argc == 3, "needs a file and a rest");
    const int fd = open(argv[1], O_RDWR | O_CREAT | O_TRUNC, 0600);
    const size_t size = WORKERS * sizeof *truths;
    check(fd >= 0 && ftruncate(fd, (off_t)size) == 0, "cannot create the file");
    truths = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    check(truths != MAP_FAILED, "cannot map the file");
    rest_us = (useconds_t)strtoul(argv[2], NULL, 10);
    printf("%d\n", getpid());
    fflush(stdout);

    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        check(pthread_create(&workers[i], NULL, work, &truths[i]) == 0, "no thread");
    (void)getchar();
    is_closing = true;
    for (int i = 0; i < WORKERS; i++) {
        pthread_join(workers[i], NULL);
        for (int burst = 0; burst < CLOSING_BURSTS; burst++)
            record_burst(&truths[i]);
    }
    puts("unharmed");
    return 0;
}
