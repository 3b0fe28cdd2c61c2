/* The live windows over made-up hours, in which threads, processes and meters come and go. */
#include "analysis/live/ledger.h"
#include "analysis/live/live.h"
#include "support/unit.h"

#include <stdio.h>

static struct flp_catalog catalog;
static struct flp_live *live;
static int64_t now;
static flp_item last_item;

static void start(struct flp_live_opts opts)
{
    now = FLP_SECOND;
    assert_int_equal(flp_catalog_init(&catalog, NULL), FLP_OK);
    assert_int_equal(flp_live_new(&live, &catalog, &opts, NULL), FLP_OK);
    assert_int_equal(flp_consume_watermark(flp_live_consumer(live), now, NULL), FLP_OK);
}

static int stop(void **state)
{
    (void)state;
    flp_live_free(live);
    flp_catalog_free(&catalog);
    return 0;
}

static const struct flp_snapshot *next_second(void)
{
    now += FLP_SECOND;
    assert_int_equal(flp_consume_watermark(flp_live_consumer(live), now, NULL), FLP_OK);
    return flp_live_snapshot(live);
}

static uint32_t declare(uint32_t kind, const char *stem, int number, uint32_t flags)
{
    char name[32];
    snprintf(name, sizeof name, "%s%d", stem, number);
    const struct flp_declaration declaration = { kind, flp_bytes_of(name),
                                                 .type = flp_bytes_of(stem),
                                                 .traits.flags = flags };
    uint32_t id = 0;
    assert_int_equal(flp_catalog_declare(&catalog, &declaration, &id, NULL), FLP_OK);
    flp_catalog_hold(&catalog, id);
    return id;
}

static void emit(uint32_t track, uint32_t kind, uint32_t subject, flp_item item)
{
    const struct flp_event event = {
        .time = now, .track = track, .kind = kind, .subject = subject, .item = item, .value = item
    };
    assert_int_equal(flp_consume(flp_live_consumer(live), &event, 1, NULL), FLP_OK);
}

/* It delivers one frame, and dies with another in a queue, in a call and on a device. */
static void run_and_crash(int number)
{
    const uint32_t names[] = { declare(FLP_NAME_STAGE, "camera", number, FLP_NAME_SOURCE),
                               declare(FLP_NAME_STAGE, "infer", number, 0),
                               declare(FLP_NAME_STREAM, "queue", number, 0),
                               declare(FLP_NAME_KEY, "level", number, 0) };
    uint32_t track = 0;
    assert_int_equal(
        flp_catalog_set_track(&catalog, &track, 1, 1, flp_bytes_of("t"), flp_bytes_of("p"), NULL),
        FLP_OK);
    emit(track, FLP_EVENT_BORN, names[0], ++last_item);
    emit(track, FLP_EVENT_BEGIN, names[1], last_item);
    emit(track, FLP_EVENT_END, 0, 0);
    emit(track, FLP_EVENT_DONE, names[1], last_item);
    emit(track, FLP_EVENT_COUNTER, names[3], 0);
    emit(track, FLP_EVENT_BORN, names[0], ++last_item);
    emit(track, FLP_EVENT_BEGIN, names[1], last_item);
    emit(track, FLP_EVENT_ASYNC_BEGIN, names[1], last_item);
    emit(track, FLP_EVENT_SENT, names[2], last_item);
    emit(track, FLP_EVENT_TRACK_END, 0, 0);
    for (size_t i = 0; i < FLP_COUNT(names); i++)
        flp_catalog_let_go(&catalog, names[i]);
}

TEST(ids_of_the_dead_are_used_again_and_bring_no_counts_along)
{
    start((struct flp_live_opts){ .forget_ns = 10 * FLP_SECOND, .recycles = true });
    for (int number = 0; number < 2000; number++) {
        run_and_crash(number);
        const struct flp_snapshot *snapshot = next_second();
        assert_int_equal(snapshot->sources.count, FLP_MIN(number + 1, 11));
        for (size_t i = 0; i < snapshot->sources.count; i++) {
            char name[32];
            snprintf(name, sizeof name, "camera%d",
                     number + 1 - (int)(snapshot->sources.count - i));
            assert_string_equal(snapshot->sources.at[i].source.label, name);
            assert_int_equal(snapshot->sources.at[i].reading.state, FLP_LIVE_ENDED);
            assert_int_equal(snapshot->sources.at[i].reading.totals.items, 2);
            assert_int_equal(snapshot->paths.at[i].reading.totals.items, 1);
            assert_int_equal(snapshot->stages.at[i].reading.totals.items, 1);
            assert_int_equal(snapshot->feeds.at[i].reading.totals.items, 1);
        }
        assert_null(snapshot->bottleneck);
    }
    assert_in_range(catalog.names.count, 3 * 11, 4 * 14);
    assert_in_range(catalog.tracks.count, 5, 10);
}

TEST(a_catalog_that_a_writer_shares_keeps_its_ids)
{
    start((struct flp_live_opts){ .forget_ns = FLP_SECOND });
    for (int number = 0; number < 50; number++) {
        run_and_crash(number);
        assert_in_range(next_second()->sources.count, 1, 6);
    }
    assert_int_equal(catalog.names.count, 1 + 4 * 50);
    assert_int_equal(catalog.tracks.count, 1 + 50);
}

TEST(a_restart_under_the_same_names_goes_on_counting)
{
    start((struct flp_live_opts){ .recycles = true });
    for (int run = 0; run < 3; run++) {
        run_and_crash(0);
        for (int second = 0; second < 20; second++)
            next_second();
    }
    declare(FLP_NAME_STAGE, "camera", 0, FLP_NAME_SOURCE);
    const struct flp_snapshot *snapshot = next_second();
    assert_int_equal(snapshot->sources.at[0].reading.state, FLP_LIVE_STALLED);
    assert_int_equal(snapshot->sources.at[0].reading.totals.items, 6);
    assert_int_equal(snapshot->streams.at[0].depth, 0);
}

TEST(silent_rows_are_capped_and_the_oldest_go_first)
{
    enum { EACH_SECOND = 2000, SECONDS = 20 };
    start((struct flp_live_opts){ .window_ns = FLP_SECOND });
    for (int number = 0; number < EACH_SECOND * SECONDS; number++) {
        declare(FLP_NAME_STAGE, "camera", number, FLP_NAME_SOURCE);
        if ((number + 1) % EACH_SECOND == 0)
            next_second();
    }
    const struct flp_snapshot *snapshot = flp_live_snapshot(live);
    assert_in_range(snapshot->sources.count, FLP_MAX_SILENT_ROWS / 2,
                    FLP_MAX_SILENT_ROWS + 2 * EACH_SECOND);
    assert_string_equal(snapshot->sources.at[snapshot->sources.count - 1].source.label,
                        "camera39999");
}

static void tell(uint32_t source, uint64_t frames, bool is_history)
{
    struct flp_meter_news news = {
        .model = "cars", .version = 2, .source = source, .is_history = is_history
    };
    flp_traffic_count(&news.gained, frames, now, now + FLP_SECOND);
    for (uint64_t i = 0; i < frames; i++)
        assert_true(flp_histogram_add(&news.gained.latency, is_history ? FLP_SECOND : 8 * FLP_MS));
    assert_int_equal(flp_live_take_news(live, &news, NULL), FLP_OK);
    flp_histogram_free(&news.gained.latency);
}

TEST(a_meter_is_read_from_the_moment_of_attaching)
{
    start((struct flp_live_opts){ 0 });
    tell(7, 5000, true);
    const struct flp_snapshot *snapshot = NULL;
    for (int second = 0; second < 8; second++) {
        tell(FLP_ALL_SOURCES, 1, false);
        tell(7, 30, false);
        tell(8, second == 0 ? 10 : 0, false);
        if (second == 0)
            tell(9, 10, false);
        snapshot = next_second();
        assert_float_equal(snapshot->feeds.at[0].reading.fps, 30, 1e-6);
        assert_int_equal(snapshot->feeds.at[0].reading.time.max, 8 * FLP_MS);
    }
    const struct flp_live_model *model = &snapshot->models.at[0];
    assert_int_equal(model->version, 2);
    assert_int_equal(model->feed_count, 3);
    assert_int_equal(model->overflow_frames, 8);
    assert_int_equal(model->reading.totals.items, 5000 + 8 * 31 + 20);
    assert_float_equal(model->reading.fps, 31, 1e-6);
    assert_int_equal(snapshot->feeds.at[1].reading.state, FLP_LIVE_STALLED);
    assert_int_equal(snapshot->feeds.at[2].reading.state, FLP_LIVE_ENDED);
}

TEST(a_held_snapshot_outlives_everything)
{
    start((struct flp_live_opts){ .recycles = true });
    run_and_crash(1);
    const struct flp_snapshot *held = flp_snapshot_hold(next_second());
    stop(state);
    assert_string_equal(held->paths.at[0].sink.label, "infer1");
    flp_snapshot_release(held);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(ids_of_the_dead_are_used_again_and_bring_no_counts_along, stop),
        cmocka_unit_test_teardown(a_catalog_that_a_writer_shares_keeps_its_ids, stop),
        cmocka_unit_test_teardown(a_restart_under_the_same_names_goes_on_counting, stop),
        cmocka_unit_test_teardown(silent_rows_are_capped_and_the_oldest_go_first, stop),
        cmocka_unit_test_teardown(a_meter_is_read_from_the_moment_of_attaching, stop),
        cmocka_unit_test(a_held_snapshot_outlives_everything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
