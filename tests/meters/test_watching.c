/* The collector's reading of the meters of other processes, and of tables that hold anything. */
#include "meters/meters.h"

#include "collect/collector.h"
#include "support/fake_process.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#define SOURCES 3

struct row {
    uint64_t frames, history, samples, sum, clearings, tellings;
};

struct watcher {
    struct flp_meter_sink sink;
    char model[256];
    uint64_t version;
    int64_t window_ns, since, now;
    struct row sources[SOURCES], rest;
};

static enum flp_status on_news(struct flp_meter_sink *self, const struct flp_meter_news *news,
                               struct flp_error *err)
{
    (void)err;
    struct watcher *watcher = (struct watcher *)self;
    const struct flp_traffic *gained = &news->gained;
    require(strlen(news->model) < sizeof watcher->model && news->window_ns >= FLP_SECOND);
    require(news->source < FLP_METER_SOURCES || news->source == FLP_ALL_SOURCES);
    require(gained->first >= (news->is_history ? 0 : watcher->since));
    require(gained->first <= gained->last && gained->last <= watcher->now);
    require(gained->latency.count <= gained->frames);
    struct flp_traffic copy = *gained;
    copy.latency = (struct flp_histogram){ 0 };
    require(flp_histogram_merge(&copy.latency, &gained->latency));
    const struct flp_meter_reading reading = flp_traffic_read(&copy, watcher->since, watcher->now);
    require(reading.latency_p50_ns <= reading.latency_max_ns);
    flp_histogram_free(&copy.latency);

    snprintf(watcher->model, sizeof watcher->model, "%s", news->model);
    watcher->version = news->version;
    watcher->window_ns = news->window_ns;
    struct row *row = news->source < SOURCES ? &watcher->sources[news->source] : &watcher->rest;
    *(news->is_history ? &row->history : &row->frames) += gained->frames;
    row->samples += gained->latency.count;
    row->sum += gained->latency.sum;
    row->clearings += news->is_cleared;
    row->tellings++;
    return FLP_OK;
}

static enum flp_status ignore(struct flp_consumer *self, const struct flp_event *events,
                              size_t count, struct flp_error *err)
{
    (void)self, (void)events, (void)count, (void)err;
    return FLP_OK;
}

/* The descriptor of a process's shared memory, as a watcher finds it in /proc. */
static int open_memory(pid_t pid)
{
    for (int fd = 0; fd < 1024; fd++) {
        char path[64], target[64] = "";
        snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, fd);
        if (readlink(path, target, sizeof target - 1) > 0 && strstr(target, "memfd:flowprof"))
            return open(path, O_RDWR);
    }
    return -1;
}

static size_t bytes_in_use(int fd)
{
    struct stat status;
    require(fstat(fd, &status) == 0);
    return (size_t)status.st_blocks * 512;
}

static void await_stop(pid_t child)
{
    int status;
    require(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
}

static void resume(pid_t child)
{
    require(kill(child, SIGCONT) == 0);
    await_stop(child);
}

/* It never ticks, and its clock is its own. */
static void run_service(void)
{
    const struct flp_meter_opts opts = { sizeof opts, 2 * FLP_SECOND, 3 };
    const flp_meter meter = flp_declare_meter("cars \"v\"\n", &opts);
    for (int i = 0; i < 100; i++)
        flp_meter_add(meter, 0, 10, FLP_NOW);
    raise(SIGSTOP);
    flp_meter_add(meter, 0, 20, 5);
    flp_meter_add(meter, 1, 0, INT64_MAX);
    flp_meter_add(meter, 70000, 30, FLP_NOW);
    raise(SIGSTOP);
    flp_meter_add(meter, 1, 40, FLP_NOW);
    flp_meter_clear(meter, 1);
    raise(SIGSTOP);
    flp_meter_add(meter, 2, 50, FLP_NOW);
    _exit(0);
}

static void look(struct flp_collector *collector, struct watcher *watcher, bool last)
{
    struct flp_consumer events = { .events = ignore };
    flp_collector_begin_round(collector, last);
    watcher->now = flp_clock_ns(CLOCK_MONOTONIC);
    require(flp_collector_drain(collector, &events, NULL) == FLP_OK);
    if (!last)
        require(flp_collector_read_meters(collector, &watcher->sink, NULL) == FLP_OK);
}

TEST(a_late_watcher_follows_another_process_to_its_end)
{
    const pid_t child = fork();
    if (child == 0)
        run_service();
    await_stop(child);
    const int fd = open_memory(child);
    struct flp_clock clock;
    struct flp_catalog catalog;
    struct flp_collector *collector;
    flp_clock_init(&clock);
    require(flp_catalog_init(&catalog, NULL) == FLP_OK);
    require(flp_collector_new(&collector, &clock, &catalog, NULL) == FLP_OK);
    require(flp_collector_add(collector, fd, child, NULL) == FLP_OK);

    struct watcher watcher = { .sink.take = on_news };
    const struct row *rows = watcher.sources;
    look(collector, &watcher, false);
    assert_string_equal(watcher.model, "cars \"v\"\n");
    assert_true(watcher.version == 3 && watcher.window_ns == 2 * FLP_SECOND);
    assert_true(rows[0].history == 100 && rows[0].frames == 0 && rows[0].sum == 1000);
    assert_int_equal(rows[1].tellings, 0);

    watcher.since = clock.latest.time;
    resume(child);
    look(collector, &watcher, false);
    assert_true(rows[0].frames == 1 && rows[0].samples == 101 && rows[0].sum == 1020);
    assert_true(rows[1].frames == 1 && rows[1].samples == 0);
    assert_true(watcher.rest.frames == 1 && watcher.rest.sum == 30);

    resume(child);
    look(collector, &watcher, false);
    look(collector, &watcher, false);
    assert_true(rows[1].frames == 2 && rows[1].clearings == 1 && rows[1].tellings == 2);
    assert_true(rows[0].frames == 1 && rows[0].tellings == 4);

    require(kill(child, SIGCONT) == 0);
    await_success(child);
    look(collector, &watcher, true);
    assert_true(rows[2].frames == 1 && rows[2].sum == 50);
    flp_collector_free(collector);
    flp_catalog_free(&catalog);
    close(fd);
}

TEST(only_the_pages_in_use_cost_memory)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const int fd = open_memory(getpid());
    struct flp_meter_reader *reader = NULL;
    struct watcher watcher = { .sink.take = on_news, .now = 9 * FLP_SECOND };
    struct flp_control *control = flp_record_control();
    require(flp_meters_read(&reader, control, 1, 0, watcher.now, &watcher.sink, NULL) == FLP_OK);
    assert_in_range(bytes_in_use(fd), 1, 2 * page);

    const flp_meter meter = NEW_METER();
    for (uint32_t source = 0; source < 100; source++)
        flp_meter_add(meter, source, 20 * FLP_MS, 0);
    require(flp_meter_tick(meter, watcher.now));
    require(flp_meters_read(&reader, control, 1, 0, watcher.now, &watcher.sink, NULL) == FLP_OK);
    assert_int_equal(watcher.rest.history, 100 - SOURCES);
    assert_in_range(bytes_in_use(fd), 1, 210 * page);
    flp_meter_reader_free(reader);
    close(fd);
}

static void scribble(void *place, size_t size, uint64_t *seed)
{
    for (size_t at = 0; at + 8 <= size; at += 8) {
        const uint64_t word = random_magnitude(seed);
        memcpy((char *)place + at, &word, sizeof word);
    }
}

TEST(a_table_that_holds_anything_gives_sound_news)
{
    struct fake_process process = fake_process_new();
    struct flp_meter_table *table = flp_shared_meters(process.control);
    struct flp_meter_reader *reader = NULL;
    struct watcher watcher = { .sink.take = on_news };
    uint64_t seed = 7;
    for (int round = 0; round < 200; round++) {
        process.control->meter_count = round == 0 ? UINT32_MAX : 1;
        scribble(table->meters, offsetof(struct flp_meter_entry, counter_of) + 16, &seed);
        for (uint32_t i = 0; i < SOURCES; i++) {
            struct flp_counts *counts = &table->counters[FLP_MAX_METERS + i];
            table->meters[0].counter_of[i] = (uint16_t)(FLP_MAX_METERS + next_random(&seed) % 3);
            scribble(counts, sizeof *counts, &seed);
            counts->low_bucket = next_random(&seed) % 2500;
        }
        watcher.since = watcher.now;
        watcher.now += FLP_SECOND;
        require(flp_meters_read(&reader, process.control, 1, watcher.since, watcher.now,
                                &watcher.sink, NULL) == FLP_OK);
    }
    assert_true(watcher.sources[0].samples > 0);
    flp_meter_reader_free(reader);
    fake_process_free(&process);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_watcher_follows_another_process_to_its_end),
        cmocka_unit_test(only_the_pages_in_use_cost_memory),
        cmocka_unit_test(a_table_that_holds_anything_gives_sound_news),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
