/* Writes to standard output the recording that the model workload would leave, without the wait.
 * Usage: spans|items|noise FRAMES
 *
 * "spans" runs the stages in turn on one thread. "items" splits them among four threads with
 * bounded queues between, which fill and empty as the stages' times vary. "noise" is the quickest
 * way to a large file: a birth for each frame, with random fields that do not compress. */
#include "formats/native/writer.h"
#include "jitter.h"
#include "program.h"

#include <unistd.h>

enum {
    THREADS = 4,
    STAGES_PER_THREAD = BENCH_STAGES / THREADS,
    CAPACITY = 4,
    CALL_NS = 150, /* from one event of a thread to its next */
    WAKE_NS = 5000,
    FRAMES_PER_DELIVERY = 64,
    MAX_EVENTS_PER_FRAME = 2 * BENCH_STAGES + 4 * THREADS,
    /* Twice: the frames in flight, which are fewer, stay over from the delivery before. */
    MAX_PENDING = 2 * FRAMES_PER_DELIVERY * MAX_EVENTS_PER_FRAME,
};

struct thread {
    int64_t now;
    uint32_t track;
    uint32_t input;             /* a stream; 0 for the first thread */
    int64_t taken_at[CAPACITY]; /* when each of its input's slots was last freed */
};

struct world {
    struct flp_catalog catalog;
    struct bench_random random;
    uint32_t stages[BENCH_STAGES];
    struct thread threads[THREADS];
    struct flp_event pending[MAX_PENDING];
    size_t pending_count;
};

static enum flp_status declare_stages(struct world *world, struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    for (int i = 0; status == FLP_OK && i < BENCH_STAGES; i++) {
        const struct flp_declaration stage = { .kind = FLP_NAME_STAGE,
                                               .name = flp_bytes_of(bench_stages[i].name),
                                               .traits.flags = i == 0 ? FLP_NAME_SOURCE : 0 };
        status = flp_catalog_declare(&world->catalog, &stage, &world->stages[i], err);
    }
    return status;
}

static enum flp_status declare_threads(struct world *world, struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < THREADS; i++) {
        struct thread *thread = &world->threads[i];
        const struct flp_bytes name = flp_bytes_of(bench_stages[i * STAGES_PER_THREAD].name);
        const struct flp_declaration input = { .kind = FLP_NAME_STREAM,
                                               .name = name,
                                               .traits.capacity = CAPACITY };
        status = flp_catalog_set_track(&world->catalog, &thread->track, 1, 1 + i, name,
                                       flp_bytes_of("synthetic"), err);
        if (status == FLP_OK && i > 0)
            status = flp_catalog_declare(&world->catalog, &input, &thread->input, err);
    }
    return status;
}

static void emit(struct world *world, struct thread *thread, enum flp_event_kind kind,
                 uint32_t subject, flp_item item)
{
    world->pending[world->pending_count++] = (struct flp_event){
        .time = thread->now,
        .item = item,
        .track = thread->track,
        .subject = subject,
        .detail = kind == FLP_EVENT_WAIT ? FLP_WAIT_FULL : 0,
        .kind = kind,
    };
    thread->now += bench_jitter(&world->random, CALL_NS);
}

static void run_stages(struct world *world, struct thread *thread, int first, int end,
                       flp_item item)
{
    for (int i = first; i < end; i++) {
        emit(world, thread, FLP_EVENT_BEGIN, world->stages[i], item);
        thread->now += bench_jitter(&world->random, bench_stages[i].median_ns);
        emit(world, thread, FLP_EVENT_END, 0, 0);
    }
}

static void hand_over(struct world *world, struct thread *from, struct thread *to, flp_item item)
{
    int64_t *slot_free_at = &to->taken_at[item % CAPACITY];
    emit(world, from, FLP_EVENT_SENT, to->input, item);
    if (from->now < *slot_free_at) {
        emit(world, from, FLP_EVENT_WAIT, to->input, 0);
        from->now = *slot_free_at + bench_jitter(&world->random, WAKE_NS);
        emit(world, from, FLP_EVENT_RESUME, 0, 0);
    }
    if (to->now < from->now)
        to->now = from->now + bench_jitter(&world->random, WAKE_NS);
    *slot_free_at = to->now;
    emit(world, to, FLP_EVENT_RECEIVED, to->input, item);
}

static void run_item(struct world *world, flp_item item)
{
    struct thread *threads = world->threads;
    run_stages(world, &threads[0], 0, 1, 0);
    emit(world, &threads[0], FLP_EVENT_BORN, world->stages[0], item);
    run_stages(world, &threads[0], 1, STAGES_PER_THREAD, item);
    for (int i = 1; i < THREADS; i++) {
        hand_over(world, &threads[i - 1], &threads[i], item);
        run_stages(world, &threads[i], i * STAGES_PER_THREAD, (i + 1) * STAGES_PER_THREAD, item);
    }
    emit(world, &threads[THREADS - 1], FLP_EVENT_DONE, world->stages[BENCH_STAGES - 1], item);
}

static int by_time(const void *left, const void *right)
{
    const struct flp_event *a = left, *b = right;
    return FLP_COMPARE(a->time, b->time);
}

static enum flp_status deliver_before(struct world *world, int64_t time, struct flp_consumer *out,
                                      struct flp_error *err)
{
    struct flp_event *pending = world->pending;
    qsort(pending, world->pending_count, sizeof *pending, by_time);
    size_t ready = 0;
    while (ready < world->pending_count && pending[ready].time < time)
        ready++;
    const enum flp_status status = out->events(out, pending, ready, err);
    world->pending_count -= ready;
    memmove(pending, pending + ready, world->pending_count * sizeof *pending);
    return status;
}

static enum flp_status simulate(struct world *world, bool with_items, uint64_t frames,
                                struct flp_consumer *out, struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    for (uint64_t frame = 1; status == FLP_OK && frame <= frames; frame++) {
        if (with_items)
            run_item(world, frame);
        else
            run_stages(world, &world->threads[0], 0, BENCH_STAGES, 0);
        /* Later frames start on the first thread, so none has an event before its present. */
        if (frame % FRAMES_PER_DELIVERY == 0)
            status = deliver_before(world, world->threads[0].now, out, err);
    }
    return status == FLP_OK ? deliver_before(world, FLP_TIME_LIMIT, out, err) : status;
}

static uint64_t random_bits(struct bench_random *random)
{
    return (uint64_t)jrand48(random->state) << 32 ^ (uint64_t)jrand48(random->state);
}

static enum flp_status make_noise(struct world *world, uint64_t frames, struct flp_consumer *out,
                                  struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    for (uint64_t frame = 1; status == FLP_OK && frame <= frames; frame++) {
        struct flp_event *event = &world->pending[world->pending_count++];
        *event = (struct flp_event){ .time = (int64_t)frame,
                                     .item = random_bits(&world->random),
                                     .track = world->threads[0].track,
                                     .subject = world->stages[0],
                                     .kind = FLP_EVENT_BORN };
        event->value = random_bits(&world->random);
        if (world->pending_count == MAX_PENDING || frame == frames) {
            status = out->events(out, world->pending, world->pending_count, err);
            world->pending_count = 0;
        }
    }
    return status;
}

static enum flp_status make(struct world *world, const char *mode, uint64_t frames,
                            struct flp_consumer *out, struct flp_error *err)
{
    return strcmp(mode, "noise") == 0
               ? make_noise(world, frames, out, err)
               : simulate(world, strcmp(mode, "items") == 0, frames, out, err);
}

int main(int argc, char **argv)
{
    static struct world world;
    const uint64_t frames = (uint64_t)bench_count(argc, argv, 2);
    const struct flp_native_target target = { .fd = STDOUT_FILENO,
                                              .path = "standard output",
                                              .flush_ns = FLP_TIME_LIMIT };
    struct flp_native_writer *writer = NULL;
    struct flp_error err;
    enum flp_status status = flp_catalog_init(&world.catalog, &err);
    if (status == FLP_OK)
        status = declare_stages(&world, &err);
    if (status == FLP_OK)
        status = declare_threads(&world, &err);
    if (status == FLP_OK)
        status = flp_native_writer_new(&writer, &target, &world.catalog, &err);
    if (status == FLP_OK)
        status = make(&world, argv[1], frames, flp_native_writer_consumer(writer), &err);
    if (status == FLP_OK)
        status = flp_native_writer_finish(writer, &err);
    if (status != FLP_OK)
        fprintf(stderr, "%s\n", err.message);
    flp_native_writer_free(writer);
    flp_catalog_free(&world.catalog);
    return status == FLP_OK ? 0 : 1;
}
