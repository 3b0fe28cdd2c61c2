/* Meters and counters that several threads and processes use at once. Every frame has the same
 * latency, so any reading with another mean was torn. */
#include "meters/meters.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

#define LATENCY (20 * FLP_MS)
#define FRAMES 100000
#define READS 500000
#define WRITERS 3

struct writer {
    pthread_t thread;
    flp_meter meter;
    uint32_t source;
    atomic_bool is_done;
};

static void *write_frames(void *argument)
{
    struct writer *writer = argument;
    for (int64_t i = 0; i < FRAMES; i++) {
        const uint64_t batch = (uint64_t)i << 16 | writer->source;
        flp_meter_in(writer->meter, batch, i);
        flp_meter_out(writer->meter, batch, writer->source, i + LATENCY);
    }
    atomic_store(&writer->is_done, true);
    return NULL;
}

/* Ticks and reads while each of a run of sources has a thread. Returns the last reading. */
static struct flp_meter_reading read_beside_writers(flp_meter meter, uint32_t first_source)
{
    struct writer writers[WRITERS];
    for (uint32_t i = 0; i < WRITERS; i++) {
        writers[i] = (struct writer){ .meter = meter, .source = first_source + i };
        require(pthread_create(&writers[i].thread, NULL, write_frames, &writers[i]) == 0);
    }
    struct flp_meter_reading reading;
    uint64_t frames = 0, samples = 0, torn = 0;
    int64_t now = 0;
    for (int done = 0; done < WRITERS;) {
        done = 0;
        for (int i = 0; i < WRITERS; i++)
            done += atomic_load(&writers[i].is_done);
        flp_meter_tick(meter, now += 5 * FLP_SECOND);
        reading = flp_meter_read(meter, FLP_ALL_SOURCES);
        frames += reading.frames;
        samples += reading.samples;
        torn += reading.samples && reading.latency_mean_ns != LATENCY;
    }
    for (int i = 0; i < WRITERS; i++)
        pthread_join(writers[i].thread, NULL);
    assert_int_equal(torn, 0);
    assert_int_equal(frames, WRITERS * FRAMES);
    assert_true(samples >= FRAMES / 4);
    return reading;
}

TEST(a_thread_for_each_source_and_one_that_reads)
{
    const flp_meter meter = NEW_METER();
    assert_int_equal(read_beside_writers(meter, 0).overflow_frames, 0);
    for (uint32_t source = 0; source < WRITERS; source++)
        assert_int_equal(flp_meter_read(meter, source).total_frames, FRAMES);
}

TEST(threads_that_share_the_overflow_lose_no_frame)
{
    assert_int_equal(read_beside_writers(NEW_METER(), 5000).overflow_frames, WRITERS * FRAMES);
}

TEST(clearing_beside_a_writer_leaves_sound_figures)
{
    struct writer writer = { .meter = NEW_METER() };
    require(pthread_create(&writer.thread, NULL, write_frames, &writer) == 0);
    uint64_t torn = 0;
    for (int64_t turn = 1; !atomic_load(&writer.is_done); turn++) {
        flp_meter_clear(writer.meter, turn % 2 ? 0 : FLP_ALL_SOURCES);
        flp_meter_tick(writer.meter, turn * 5 * FLP_SECOND);
        const struct flp_meter_reading reading = flp_meter_read(writer.meter, 0);
        torn += reading.samples && reading.latency_mean_ns != LATENCY;
    }
    pthread_join(writer.thread, NULL);
    assert_int_equal(torn, 0);
    flp_meter_clear(writer.meter, FLP_ALL_SOURCES);
    flp_meter_add(writer.meter, 0, LATENCY, 0);
    require(flp_meter_tick(writer.meter, FLP_SECOND));
    assert_int_equal(flp_meter_read(writer.meter, 0).total_frames, 1);
}

static uint64_t read_whole_frames(const struct flp_frame_counter *counter,
                                  struct flp_frame_cursor *cursor, int64_t now)
{
    const struct flp_meter_reading reading = flp_frame_counter_read(counter, cursor, now);
    assert_int_equal(reading.samples, reading.frames);
    assert_true(reading.frames == 0 || reading.latency_mean_ns == LATENCY);
    return reading.frames;
}

TEST(another_process_reads_a_counter_even_once_its_writer_is_killed)
{
    struct flp_frame_counter *counter =
        mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(counter != MAP_FAILED);
    const pid_t parent = getpid(), child = fork();
    require(child >= 0);
    while (child == 0) {
        child_requires(getppid() == parent);
        for (int i = 0; i < 10000; i++)
            flp_frame_counter_add(counter, LATENCY, 0);
    }
    require(mprotect(counter, sizeof *counter, PROT_READ) == 0);
    static struct flp_frame_cursor cursor;
    int64_t now = 0;
    for (int reads = 0, with_frames = 0; reads < READS || with_frames < 20; reads++)
        with_frames += read_whole_frames(counter, &cursor, now += FLP_SECOND) > 0;
    require(kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
    read_whole_frames(counter, &cursor, now += FLP_SECOND);
    assert_int_equal(read_whole_frames(counter, &cursor, now + FLP_SECOND), 0);
    munmap(counter, sizeof *counter);
}

TEST(a_forked_child_keeps_its_handles_and_counts_for_itself)
{
    const struct flp_meter_opts opts = { sizeof opts, 2 * FLP_SECOND, 0 };
    const flp_meter meter = flp_declare_meter(__func__, &opts);
    flp_meter_add(meter, 1, LATENCY, 0);
    const pid_t child = fork();
    if (child == 0) {
        child_requires(flp_meter_read(meter, 1).state == FLP_METER_UNKNOWN);
        child_requires(NEW_METER() == meter);
        flp_meter_add(meter, 1, 5, 0);
        flp_meter_add(meter, 2, 5, 0);
        child_requires(flp_meter_tick(meter, FLP_SECOND) && flp_meter_tick(meter, 3 * FLP_SECOND));
        child_requires(flp_meter_read(meter, FLP_ALL_SOURCES).total_frames == 2);
        _exit(0);
    }
    await_success(child);
    require(flp_meter_tick(meter, FLP_SECOND));
    assert_int_equal(flp_meter_read(meter, FLP_ALL_SOURCES).total_frames, 1);
    assert_int_equal(flp_meter_read(meter, 1).latency_mean_ns, LATENCY);
}

static void *tick_until_done(void *argument)
{
    struct writer *writer = argument;
    for (int64_t turn = 1; !atomic_load(&writer->is_done); turn++) {
        flp_meter_add(writer->meter, 0, LATENCY, 0);
        flp_meter_tick(writer->meter, turn * 5 * FLP_SECOND);
        usleep(1);
    }
    return NULL;
}

TEST(a_fork_beside_a_tick_leaves_the_child_no_lock_held)
{
    struct writer ticker = { .meter = NEW_METER() };
    require(pthread_create(&ticker.thread, NULL, tick_until_done, &ticker) == 0);
    for (int i = 0; i < 50; i++) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(60);
            _exit(flp_meter_tick(ticker.meter, FLP_NOW));
        }
        await_success(child);
    }
    atomic_store(&ticker.is_done, true);
    pthread_join(ticker.thread, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_for_each_source_and_one_that_reads),
        cmocka_unit_test(threads_that_share_the_overflow_lose_no_frame),
        cmocka_unit_test(clearing_beside_a_writer_leaves_sound_figures),
        cmocka_unit_test(another_process_reads_a_counter_even_once_its_writer_is_killed),
        cmocka_unit_test(a_forked_child_keeps_its_handles_and_counts_for_itself),
        cmocka_unit_test(a_fork_beside_a_tick_leaves_the_child_no_lock_held),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
