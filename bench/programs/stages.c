/* Really runs the model workload, so that a recording of it holds a real machine's times.
 * Usage: spans|items FRAMES
 *
 * "spans" runs the stages in turn on one thread. "items" splits them between two threads with a
 * bounded queue, and records each frame's birth, sending, receipt and end too. */
#include "jitter.h"
#include "program.h"

#include <flowprof/flowprof.h>

#include <pthread.h>
#include <semaphore.h>
#include <string.h>

enum { CAPACITY = 4, SPLIT = BENCH_STAGES / 2 };

static flp_stage stages[BENCH_STAGES];
static int64_t frames;

static struct {
    flp_item slots[CAPACITY];
    sem_t room, filled;
    flp_stream stream;
} queue;

static void run_stages(int first, int end, flp_item item, struct bench_random *random)
{
    for (int i = first; i < end; i++) {
        flp_begin(stages[i], item);
        const int64_t start = flp_clock_ns(CLOCK_MONOTONIC);
        const int64_t ns = bench_jitter(random, bench_stages[i].median_ns);
        while (flp_clock_ns(CLOCK_MONOTONIC) - start < ns)
            continue;
        flp_end();
    }
}

static void run_spans(void)
{
    struct bench_random random = { { 1 } };
    for (int64_t frame = 0; frame < frames; frame++)
        run_stages(0, BENCH_STAGES, 0, &random);
}

static void *produce(void *unused)
{
    struct bench_random random = { { 2 } };
    for (int64_t frame = 0; frame < frames; frame++) {
        run_stages(0, 1, 0, &random);
        const flp_item item = flp_born(stages[0]);
        run_stages(1, SPLIT, item, &random);
        flp_send(queue.stream, item);
        if (sem_trywait(&queue.room) != 0) {
            flp_wait(FLP_WAIT_FULL, queue.stream);
            sem_wait(&queue.room);
            flp_resume();
        }
        queue.slots[frame % CAPACITY] = item;
        sem_post(&queue.filled);
    }
    return unused;
}

static void consume(void)
{
    struct bench_random random = { { 3 } };
    for (int64_t frame = 0; frame < frames; frame++) {
        sem_wait(&queue.filled);
        const flp_item item = queue.slots[frame % CAPACITY];
        sem_post(&queue.room);
        flp_receive(queue.stream, item);
        run_stages(SPLIT, BENCH_STAGES, item, &random);
        flp_done(stages[BENCH_STAGES - 1], item);
    }
}

static bool run_items(void)
{
    const struct flp_stream_opts opts = { .size = sizeof opts, .capacity = CAPACITY };
    queue.stream = flp_declare_stream("queue", &opts);
    sem_init(&queue.room, 0, CAPACITY);
    sem_init(&queue.filled, 0, 0);
    pthread_t producer;
    if (pthread_create(&producer, NULL, produce, NULL) != 0)
        return false;
    consume();
    return pthread_join(producer, NULL) == 0;
}

int main(int argc, char **argv)
{
    frames = bench_count(argc, argv, 2);
    stages[0] = flp_declare_source(bench_stages[0].name, NULL);
    for (int i = 1; i < BENCH_STAGES; i++)
        stages[i] = flp_declare_stage(bench_stages[i].name, NULL);
    if (strcmp(argv[1], "items") == 0)
        return run_items() ? 0 : 1;
    run_spans();
    return 0;
}
