/* The collector against shared memory that is written by hand, well or badly. */
#include "support/unit.h"

#include "collect/collector.h"
#include "support/fake_process.h"

struct rig {
    struct flp_consumer consumer;
    struct fake_process process;
    struct flp_catalog catalog;
    struct flp_collector *collector;
    int64_t latest;
    size_t count;
    struct flp_event events[16]; /* the first ones */
};

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    (void)err;
    struct rig *rig = (struct rig *)self;
    for (size_t i = 0; i < count; i++, rig->count++) {
        assert_true(events[i].time >= rig->latest);
        assert_true(events[i].subject < rig->catalog.names.count);
        assert_true(events[i].track < rig->catalog.tracks.count);
        rig->latest = events[i].time;
        if (rig->count < FLP_COUNT(rig->events))
            rig->events[rig->count] = events[i];
    }
    return FLP_OK;
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    (void)err;
    struct rig *rig = (struct rig *)self;
    assert_true(time >= rig->latest);
    rig->latest = time;
    return FLP_OK;
}

static void open_rig(struct rig *rig)
{
    *rig = (struct rig){ .consumer = { .events = on_events, .watermark = on_watermark },
                         .process = fake_process_new() };
    struct flp_clock clock;
    setenv(FLP_ENV_CLOCK, "monotonic", 1);
    flp_clock_init(&clock);
    require(flp_catalog_init(&rig->catalog, NULL) == FLP_OK);
    require(flp_collector_new(&rig->collector, &clock, &rig->catalog, NULL) == FLP_OK);
    require(flp_collector_add(rig->collector, rig->process.fd, getpid(), NULL) == FLP_OK);
}

static void close_rig(struct rig *rig)
{
    flp_collector_free(rig->collector);
    flp_catalog_free(&rig->catalog);
    fake_process_free(&rig->process);
}

static void run_round(struct rig *rig)
{
    flp_collector_begin_round(rig->collector, false);
    assert_int_equal(flp_collector_drain(rig->collector, &rig->consumer, NULL), FLP_OK);
}

static int64_t now(void)
{
    return flp_clock_ns(CLOCK_MONOTONIC);
}

/* Block n belongs to thread n + 1. Each record sets its own epoch. */
static struct flp_block *write_record(struct rig *rig, uint32_t index, int64_t time, uint64_t item)
{
    struct flp_block *block = &flp_shared_blocks(rig->process.control)[index];
    uint64_t *words = block->words + block->committed;
    block->thread = index + 1;
    words[0] = flp_head(FLP_RECORD_EPOCH, 1, 0, 0);
    words[1] = (uint64_t)time >> 32;
    words[2] = flp_head(FLP_RECORD_BEGIN, 1, 0, (uint32_t)time);
    words[3] = item;
    block->committed += 4;
    rig->process.control->taken[0] |= 1U << index;
    return block;
}

TEST(threads_are_merged_in_time_order)
{
    struct rig rig;
    open_rig(&rig);
    const uint32_t thread_of[] = { 2, 0, 0, 1, 2, 3, 1, 0 };
    int64_t times[FLP_COUNT(thread_of)];
    for (size_t i = 0; i < FLP_COUNT(thread_of); i++) {
        for (times[i] = now(); i > 0 && times[i] == times[i - 1];)
            times[i] = now();
        write_record(&rig, thread_of[i], times[i], i);
    }
    run_round(&rig);
    assert_int_equal(rig.count, FLP_COUNT(thread_of));
    for (size_t i = 0; i < FLP_COUNT(thread_of); i++) {
        assert_int_equal(rig.events[i].item, i);
        assert_int_equal(rig.events[i].time, times[i]);
    }
    close_rig(&rig);
}

TEST(a_record_committed_after_its_round_is_dated_at_the_watermark)
{
    struct rig rig;
    open_rig(&rig);
    const int64_t stamped = now();
    run_round(&rig);
    const int64_t watermark = rig.latest;
    write_record(&rig, 0, stamped, 1);
    run_round(&rig);
    assert_int_equal(rig.count, 1);
    assert_int_equal(rig.events[0].time, watermark);
    close_rig(&rig);
}

TEST(a_record_stamped_after_the_round_waits_and_keeps_its_block)
{
    struct rig rig;
    open_rig(&rig);
    write_record(&rig, 0, now(), 1);
    flp_collector_begin_round(rig.collector, false);
    write_record(&rig, 0, now() + 1, 2)->sealed = 1;
    assert_int_equal(flp_collector_drain(rig.collector, &rig.consumer, NULL), FLP_OK);
    assert_int_equal(rig.count, 1);
    assert_int_equal(rig.process.control->taken[0], 1);
    run_round(&rig);
    assert_int_equal(rig.count, 2);
    assert_int_equal(rig.process.control->taken[0], 0);
    close_rig(&rig);
}

TEST(counter_stamps_lie_on_the_line_between_two_readings)
{
    const struct flp_clock clock = { FLP_SWITCH_COUNTER, { 1000, 50 }, { 5000, 1050 }, 0.25 };
    assert_int_equal(flp_clock_time(&clock, 3000), 550);
    assert_int_equal(flp_clock_time(&clock, 10), 50);
    assert_int_equal(flp_clock_time(&clock, UINT64_MAX), 1050);
}

TEST(memory_that_could_shrink_or_is_of_another_release_is_refused)
{
    struct rig rig;
    open_rig(&rig);
    const int unsealed = memfd_create("unsealed", 0);
    require(ftruncate(unsealed, (off_t)flp_shared_size(FAKE_BLOCKS)) == 0);
    assert_int_equal(flp_collector_add(rig.collector, unsealed, 1, NULL), FLP_ERR_FORMAT);
    close(unsealed);
    rig.process.control->block_count = FAKE_BLOCKS + 1;
    assert_int_equal(flp_collector_add(rig.collector, rig.process.fd, 1, NULL), FLP_ERR_FORMAT);
    rig.process.control->version++;
    assert_int_equal(flp_collector_add(rig.collector, rig.process.fd, 1, NULL),
                     FLP_ERR_UNSUPPORTED);
    close_rig(&rig);
}

static void scribble(void *start, size_t size, uint64_t *seed)
{
    for (uint32_t *word = start; size >= sizeof *word; size -= sizeof *word)
        *word++ = (uint32_t)random_magnitude(seed) >> next_random(seed) % 32;
}

TEST(scribbled_memory_still_gives_ordered_events_with_valid_ids)
{
    size_t total = 0;
    for (uint64_t trial = 0; trial < 40; trial++) {
        struct rig rig;
        open_rig(&rig);
        uint64_t seed = trial;
        for (int round = 0; round < 3; round++) {
            scribble(rig.process.control, sizeof *rig.process.control, &seed);
            scribble(flp_shared_names(rig.process.control), 4096, &seed);
            scribble(flp_shared_blocks(rig.process.control), FAKE_BLOCKS * FLP_BLOCK_BYTES, &seed);
            run_round(&rig);
        }
        total += rig.count;
        close_rig(&rig);
    }
    assert_true(total > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_are_merged_in_time_order),
        cmocka_unit_test(a_record_committed_after_its_round_is_dated_at_the_watermark),
        cmocka_unit_test(a_record_stamped_after_the_round_waits_and_keeps_its_block),
        cmocka_unit_test(counter_stamps_lie_on_the_line_between_two_readings),
        cmocka_unit_test(memory_that_could_shrink_or_is_of_another_release_is_refused),
        cmocka_unit_test(scribbled_memory_still_gives_ordered_events_with_valid_ids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
