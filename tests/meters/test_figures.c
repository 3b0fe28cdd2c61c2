/* Meters on made-up times, whose figures are known exactly. */
#include "meters/meters.h"

#include "base/histogram.h"

#include <errno.h>
#include <string.h>

#define S FLP_SECOND
#define MS FLP_MS

/* 25 frames a second, after `from` and up to `to`. */
static void feed(flp_meter meter, uint32_t source, int64_t from, int64_t to, int64_t latency)
{
    for (int64_t time = from + 40 * MS; time <= to; time += 40 * MS)
        flp_meter_add(meter, source, latency, time);
}

/* Source 0 has been flowing, and a window has just closed at 10 s. */
static flp_meter running(const char *name, const struct flp_meter_opts *opts)
{
    const flp_meter meter = flp_declare_meter(name, opts);
    feed(meter, 0, 0, 10 * S, 7 * MS);
    require(flp_meter_tick(meter, 10 * S));
    return meter;
}

static void assert_no_latency(struct flp_meter_reading reading)
{
    assert_int_equal(reading.samples, 0);
    assert_true(reading.latency_mean_ns == FLP_UNKNOWN && reading.latency_p50_ns == FLP_UNKNOWN &&
                reading.latency_p95_ns == FLP_UNKNOWN && reading.latency_p99_ns == FLP_UNKNOWN &&
                reading.latency_max_ns == FLP_UNKNOWN);
}

static void assert_blank(struct flp_meter_reading reading, enum flp_meter_state state)
{
    assert_int_equal(reading.state, state);
    assert_true(isnan(reading.fps) && reading.silent_ns == FLP_UNKNOWN);
    assert_no_latency(reading);
}

TEST(each_source_has_its_figures_and_the_model_has_their_sum)
{
    const flp_meter meter = running(__func__, NULL);
    feed(meter, 4095, 8 * S, 10 * S, 1 * MS);
    feed(meter, 0, 10 * S, 15 * S, 1 * MS);
    require(flp_meter_tick(meter, 15 * S));
    feed(meter, 0, 15 * S, 20 * S, 10 * MS);
    feed(meter, 4095, 19 * S, 20 * S, 70 * MS);
    require(flp_meter_tick(meter, 20 * S));

    const struct flp_meter_reading first = flp_meter_read(meter, 0),
                                   last = flp_meter_read(meter, 4095),
                                   all = flp_meter_read(meter, FLP_ALL_SOURCES);
    assert_true(first.fps == 25 && last.fps == 5 && all.fps == 30);
    assert_int_equal(first.latency_mean_ns, 10 * MS);
    assert_int_equal(last.latency_mean_ns, 70 * MS);
    assert_int_equal(all.latency_mean_ns, 20 * MS);
    assert_near(all.latency_p50_ns, 10 * MS, 0.01);
    assert_near(all.latency_p95_ns, 70 * MS, 0.01);
    assert_true(all.frames == 150 && all.total_frames == 575 && all.overflow_frames == 0);
    assert_true(all.window_ns == 5 * S && all.end_ns == 20 * S && all.silent_ns == 0);

    uint32_t ids[2] = { 9, 9 };
    assert_int_equal(flp_meter_sources(meter, ids, 1), 2);
    assert_true(ids[0] == 0 && ids[1] == 9);
    assert_int_equal(flp_meter_sources(meter, ids, 2), 2);
    assert_int_equal(ids[1], 4095);
}

static int by_value(const void *left, const void *right)
{
    return FLP_COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

TEST(percentiles_are_within_a_hundredth_and_of_this_window_alone)
{
    const flp_meter meter = running(__func__, NULL);
    uint64_t seed = 1;
    for (int64_t window = 0; window < 40; window++) {
        int64_t latencies[1000], sum = 0;
        const int64_t end = (15 + 5 * window) * S;
        for (uint32_t i = 0; i < 1000; i++) {
            sum += latencies[i] = 1 + (int64_t)(next_random(&seed) >> (25 + window * 7 % 38));
            flp_meter_add(meter, i % 3, latencies[i], end);
        }
        require(flp_meter_tick(meter, end));
        qsort(latencies, 1000, sizeof *latencies, by_value);
        const struct flp_meter_reading reading = flp_meter_read(meter, FLP_ALL_SOURCES);
        assert_int_equal(reading.latency_mean_ns, sum / 1000);
        assert_near(reading.latency_p50_ns, latencies[499], 0.01);
        assert_near(reading.latency_p95_ns, latencies[949], 0.01);
        assert_near(reading.latency_p99_ns, latencies[989], 0.01);
        assert_near(reading.latency_max_ns, latencies[999], 0.01);
    }
}

TEST(both_ways_to_a_bucket_agree)
{
    for (int shift = 0; shift <= 44; shift++)
        for (int64_t leading = 2; leading < 512; leading++)
            for (int64_t value = (leading << shift) - 1; value <= leading << shift; value++)
                assert_int_equal(flp_histogram_bucket_quickly(value),
                                 flp_histogram_bucket((uint64_t)value));
}

/* One entry time for the model would give 3 ms here: the time since the newest batch came in. */
TEST(batches_in_flight_keep_their_own_times)
{
    const flp_meter meter = NEW_METER();
    for (int64_t batch = 0; batch < 10000; batch++) {
        flp_meter_in(meter, (uint64_t)batch, batch * 20 * MS);
        for (uint32_t source = 0; batch >= 7 && source < 4; source++)
            flp_meter_out(meter, (uint64_t)batch - 7, source, batch * 20 * MS + 3 * MS);
    }
    require(flp_meter_tick(meter, 200 * S));
    const struct flp_meter_reading reading = flp_meter_read(meter, FLP_ALL_SOURCES);
    assert_int_equal(reading.samples, 4 * 9993);
    assert_int_equal(reading.latency_mean_ns, 143 * MS);
}

TEST(a_thousand_batches_may_leave_in_any_order_and_addresses_may_come_back)
{
    const flp_meter meter = NEW_METER();
    for (int64_t round = 0; round < 3; round++) {
        for (int64_t i = 0; i < 1000; i++)
            flp_meter_in(meter, 0x7f0000000000 + 272 * (uint64_t)i, round * 5 * S + i * MS);
        for (int64_t i = 1000; i-- > 0;)
            flp_meter_out(meter, 0x7f0000000000 + 272 * (uint64_t)i, 0, round * 5 * S + 1000 * MS);
        require(flp_meter_tick(meter, (round + 1) * 5 * S));
        assert_int_equal(flp_meter_read(meter, 0).samples, 1000);
        assert_int_equal(flp_meter_read(meter, 0).latency_mean_ns, 500500 * FLP_US);
    }
}

TEST(a_batch_that_was_forgotten_gives_no_sample_rather_than_a_wrong_one)
{
    const flp_meter meter = NEW_METER();
    for (int64_t batch = 0; batch < 20000; batch++)
        flp_meter_in(meter, (uint64_t)batch, batch);
    for (int64_t batch = 0; batch < 20000; batch++)
        flp_meter_out(meter, (uint64_t)batch, 0, batch + 100);
    require(flp_meter_tick(meter, S));
    const struct flp_meter_reading reading = flp_meter_read(meter, 0);
    assert_int_equal(reading.frames, 20000);
    assert_in_range(reading.samples, 3000, 4096);
    assert_true(reading.latency_p50_ns == 100 && reading.latency_max_ns == 100);
}

TEST(a_frame_without_a_sample_counts_as_a_frame_only)
{
    const flp_meter meter = running(__func__, NULL);
    flp_meter_in(meter, FLP_NO_BATCH, 11 * S);
    flp_meter_in(meter, 1, 12 * S);
    flp_meter_out(meter, 0, 0, 12 * S); /* never marked in */
    flp_meter_out(meter, FLP_NO_BATCH, 0, 12 * S);
    flp_meter_out(meter, 1, 0, 11 * S); /* before it came */
    flp_meter_add(meter, 0, 0, 12 * S);
    flp_meter_add(meter, 0, -5, 12 * S);
    require(flp_meter_tick(meter, 15 * S));
    assert_true(flp_meter_read(meter, 0).state == FLP_METER_FLOWING);
    assert_true(flp_meter_read(meter, 0).fps == 1);
    assert_no_latency(flp_meter_read(meter, 0));

    feed(meter, 0, 15 * S, 19 * S, 0);
    feed(meter, 0, 19 * S, 20 * S, 8 * MS);
    require(flp_meter_tick(meter, 20 * S));
    const struct flp_meter_reading reading = flp_meter_read(meter, 0);
    assert_true(reading.frames == 125 && reading.samples == 25);
    assert_int_equal(reading.latency_mean_ns, 8 * MS);
}

TEST(a_silent_source_is_stalled_and_one_never_seen_is_unknown)
{
    const flp_meter meter = running(__func__, NULL);
    require(flp_meter_tick(meter, 15 * S) && flp_meter_tick(meter, 20 * S));
    const struct flp_meter_reading reading = flp_meter_read(meter, 0);
    assert_true(reading.state == FLP_METER_STALLED && reading.fps == 0);
    assert_int_equal(reading.silent_ns, 10 * S);
    assert_no_latency(reading);
    assert_int_equal(flp_meter_read(meter, FLP_ALL_SOURCES).state, FLP_METER_STALLED);
    assert_blank(flp_meter_read(meter, 1), FLP_METER_UNKNOWN);

    feed(meter, 0, 20 * S, 25 * S, MS);
    require(flp_meter_tick(meter, 25 * S));
    assert_true(flp_meter_read(meter, 0).fps == 25);
}

TEST(the_first_tick_has_figures_and_nothing_before_it_reads_zero)
{
    const flp_meter meter = NEW_METER();
    assert_false(flp_meter_tick(meter, 50 * S));
    assert_blank(flp_meter_read(meter, FLP_ALL_SOURCES), FLP_METER_UNKNOWN);
    feed(meter, 3, 60 * S, 60 * S + 400 * MS, 9 * MS);
    assert_false(flp_meter_tick(meter, 60 * S + 400 * MS));
    assert_blank(flp_meter_read(meter, FLP_ALL_SOURCES), FLP_METER_STARTING);
    assert_blank(flp_meter_read(meter, 3), FLP_METER_STARTING);
    feed(meter, 3, 60 * S + 400 * MS, 62 * S, 9 * MS);
    assert_true(flp_meter_tick(meter, 62 * S));
    assert_true(flp_meter_read(meter, FLP_ALL_SOURCES).fps == 25);
    assert_int_equal(flp_meter_read(meter, 3).latency_mean_ns, 9 * MS);
}

TEST(a_newcomer_has_its_true_rate_or_none)
{
    const flp_meter meter = running(__func__, NULL);
    feed(meter, 1, 13 * S, 15 * S, MS);
    feed(meter, 2, 15 * S - 120 * MS, 15 * S, MS);
    flp_meter_add(meter, 3, MS, 11 * S);
    require(flp_meter_tick(meter, 15 * S));
    assert_true(flp_meter_read(meter, 1).fps == 25);
    for (uint32_t source = 2; source <= 3; source++) {
        const struct flp_meter_reading reading = flp_meter_read(meter, source);
        assert_true(reading.state == FLP_METER_STARTING && isnan(reading.fps));
        assert_int_equal(reading.latency_mean_ns, MS);
    }
}

TEST(the_window_is_five_seconds_by_default_and_at_least_one)
{
    const int64_t asked[] = { 0, 1, -S, 30 * S }, length[] = { 5 * S, S, S, 30 * S };
    for (uint64_t i = 0; i < FLP_COUNT(asked); i++) {
        const struct flp_meter_opts opts = { sizeof opts, asked[i], i + 1 };
        const flp_meter meter = running(__func__, &opts);
        assert_false(flp_meter_tick(meter, 10 * S + length[i] / 100 * 98));
        assert_true(flp_meter_tick(meter, 10 * S + length[i] - MS)); /* a timer may be early */
    }
}

TEST(the_rate_is_over_the_time_that_really_passed)
{
    const flp_meter meter = running(__func__, NULL);
    feed(meter, 0, 10 * S, 18 * S, MS);
    assert_false(flp_meter_tick(meter, 10 * S) || flp_meter_tick(meter, 2 * S));
    assert_int_equal(flp_meter_read(meter, 0).end_ns, 10 * S);
    require(flp_meter_tick(meter, 18 * S));
    assert_true(flp_meter_read(meter, 0).fps == 25);
}

TEST(clearing_forgets_a_source_or_everything)
{
    const flp_meter meter = running(__func__, NULL);
    feed(meter, 0, 10 * S, 11 * S, 90 * MS);
    flp_meter_clear(meter, 0);
    assert_blank(flp_meter_read(meter, 0), FLP_METER_UNKNOWN);
    assert_int_equal(flp_meter_sources(meter, NULL, 0), 0);
    feed(meter, 0, 13 * S, 15 * S, 3 * MS);
    require(flp_meter_tick(meter, 15 * S));
    struct flp_meter_reading reading = flp_meter_read(meter, 0);
    assert_true(reading.fps == 25 && reading.total_frames == 50);
    assert_near(reading.latency_max_ns, 3 * MS, 0.01);
    assert_int_equal(flp_meter_read(meter, FLP_ALL_SOURCES).frames, 75);

    feed(meter, 9999, 15 * S, 16 * S, 90 * MS);
    flp_meter_clear(meter, FLP_ALL_SOURCES);
    assert_false(flp_meter_tick(meter, 20 * S));
    assert_blank(flp_meter_read(meter, FLP_ALL_SOURCES), FLP_METER_UNKNOWN);
    feed(meter, 1, 30 * S, 32 * S, 4 * MS);
    require(flp_meter_tick(meter, 32 * S));
    reading = flp_meter_read(meter, FLP_ALL_SOURCES);
    assert_true(reading.fps == 25 && reading.total_frames == 50 && reading.overflow_frames == 0);
    assert_near(reading.latency_max_ns, 4 * MS, 0.01);
    assert_blank(flp_meter_read(meter, 0), FLP_METER_UNKNOWN);
}

TEST(four_thousand_sources_are_told_apart_and_the_rest_are_counted)
{
    const flp_meter meter = NEW_METER();
    for (uint32_t source = 0; source < 5000; source++)
        flp_meter_add(meter, source, source + 1, S);
    flp_meter_add(meter, FLP_ALL_SOURCES, 5001, S);
    require(flp_meter_tick(meter, 5 * S));
    for (uint32_t source = 0; source < 4096; source++)
        assert_int_equal(flp_meter_read(meter, source).latency_mean_ns, source + 1);
    assert_blank(flp_meter_read(meter, 4096), FLP_METER_UNKNOWN);
    const struct flp_meter_reading all = flp_meter_read(meter, FLP_ALL_SOURCES);
    assert_true(all.samples == 5001 && all.overflow_frames == 905 && all.latency_mean_ns == 2501);
}

TEST(a_counter_works_alone_for_several_readers)
{
    static struct flp_frame_counter counter;
    static struct flp_frame_cursor often, once;
    assert_blank(flp_frame_counter_read(&counter, &often, 9 * S), FLP_METER_UNKNOWN);
    for (int64_t second = 10; second < 14; second++) {
        for (int64_t frame = 0; frame <= (second == 10 ? 50 : 49); frame++)
            flp_frame_counter_add(&counter, second * MS, second * S + frame * 20 * MS);
        const struct flp_meter_reading now =
            flp_frame_counter_read(&counter, &often, (second + 1) * S);
        assert_true(now.fps == 50 && now.latency_mean_ns == second * MS);
    }
    assert_true(flp_frame_counter_read(&counter, &often, 14 * S + MS).fps == 50);
    assert_int_equal(flp_frame_counter_read(&counter, &often, 15 * S).state, FLP_METER_STALLED);
    assert_true(flp_frame_counter_read(&counter, &once, 15 * S).fps == 40);

    memset(&counter, 0, sizeof counter); /* its writer starts again, and overtakes the old count */
    for (int64_t frame = 0; frame <= 400; frame++)
        flp_frame_counter_add(&counter, 2 * MS, 20 * S + frame * 5 * MS);
    const struct flp_meter_reading again = flp_frame_counter_read(&counter, &often, 22 * S);
    assert_true(again.fps == 200 && again.latency_mean_ns == 2 * MS);
}

TEST(misuse_does_no_harm)
{
    errno = EDOM;
    const flp_meter meter = NEW_METER(), absent[] = { 0, 200, UINT32_MAX };
    assert_int_equal(NEW_METER(), meter);
    assert_int_equal(flp_declare_meter(NULL, NULL), flp_declare_meter("", NULL));
    for (size_t i = 0; i < FLP_COUNT(absent); i++) {
        flp_meter_in(absent[i], 1, FLP_NOW);
        flp_meter_out(absent[i], 1, 1, FLP_NOW);
        flp_meter_add(absent[i], 1, 1, FLP_NOW);
        flp_meter_clear(absent[i], 1);
        assert_false(flp_meter_tick(absent[i], FLP_NOW) || flp_meter_sources(absent[i], NULL, 0));
        assert_blank(flp_meter_read(absent[i], 1), FLP_METER_UNKNOWN);
    }
    flp_meter_add(meter, 0, INT64_MAX, 0);
    require(flp_meter_tick(meter, INT64_MAX));
    assert_true(flp_meter_read(meter, 0).latency_mean_ns == INT64_MAX);
    assert_near(flp_meter_read(meter, 0).latency_p50_ns, INT64_C(1) << 40, 0.01);
    assert_int_equal(errno, EDOM);
}

/* Last, since it uses everything up. */
TEST(past_the_limits_frames_are_overflow_and_meters_are_none)
{
    uint64_t told_apart = 0;
    flp_meter meter = 0;
    for (uint64_t version = 1; version <= 300; version++) {
        const struct flp_meter_opts opts = { sizeof opts, 0, version };
        meter = flp_declare_meter(__func__, &opts);
        if (version > 4)
            continue;
        for (uint32_t source = 0; source < 4096; source++)
            flp_meter_add(meter, source, 1, 0);
        require(flp_meter_tick(meter, S));
        const struct flp_meter_reading all = flp_meter_read(meter, FLP_ALL_SOURCES);
        assert_int_equal(all.frames, 4096);
        assert_int_equal(all.overflow_frames + flp_meter_sources(meter, NULL, 0), 4096);
        told_apart += 4096 - all.overflow_frames;
    }
    assert_in_range(told_apart, 12000, 12288); /* of 16384, less those of the other tests */
    assert_int_equal(meter, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_source_has_its_figures_and_the_model_has_their_sum),
        cmocka_unit_test(percentiles_are_within_a_hundredth_and_of_this_window_alone),
        cmocka_unit_test(both_ways_to_a_bucket_agree),
        cmocka_unit_test(batches_in_flight_keep_their_own_times),
        cmocka_unit_test(a_thousand_batches_may_leave_in_any_order_and_addresses_may_come_back),
        cmocka_unit_test(a_batch_that_was_forgotten_gives_no_sample_rather_than_a_wrong_one),
        cmocka_unit_test(a_frame_without_a_sample_counts_as_a_frame_only),
        cmocka_unit_test(a_silent_source_is_stalled_and_one_never_seen_is_unknown),
        cmocka_unit_test(the_first_tick_has_figures_and_nothing_before_it_reads_zero),
        cmocka_unit_test(a_newcomer_has_its_true_rate_or_none),
        cmocka_unit_test(the_window_is_five_seconds_by_default_and_at_least_one),
        cmocka_unit_test(the_rate_is_over_the_time_that_really_passed),
        cmocka_unit_test(clearing_forgets_a_source_or_everything),
        cmocka_unit_test(four_thousand_sources_are_told_apart_and_the_rest_are_counted),
        cmocka_unit_test(a_counter_works_alone_for_several_readers),
        cmocka_unit_test(misuse_does_no_harm),
        cmocka_unit_test(past_the_limits_frames_are_overflow_and_meters_are_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
