/* The native format gives back what it was given, and damage never passes as data. */
#include "support/unit.h"

#include "formats/import.h"
#include "formats/native/writer.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define STAGES 5
#define TRACKS 300 /* more than the codec has slots for */
#define TEXT "some text"

struct sample {
    struct flp_event *events;
    size_t count;
    struct flp_buffer file;
};

static struct flp_event random_event(uint64_t *seed, int64_t time, uint32_t tracks)
{
    struct flp_event event = { .time = time };
    event.kind = 1 + (uint32_t)(next_random(seed) % (FLP_EVENT_KINDS - 1));
    event.kind += event.kind == FLP_EVENT_BREAK;
    event.track = (uint32_t)(next_random(seed) % (tracks + 1));
    event.subject = (uint32_t)(next_random(seed) % (STAGES + 1));
    event.detail = (uint32_t)random_magnitude(seed);
    event.item = random_magnitude(seed);
    event.value = random_magnitude(seed);
    if (next_random(seed) % 8 == 0) {
        event.data = (const uint8_t *)TEXT;
        event.value %= sizeof TEXT;
    }
    return event;
}

static void fill_catalog(struct flp_catalog *catalog, uint32_t tracks)
{
    require(flp_catalog_init(catalog, NULL) == FLP_OK);
    for (uint32_t i = 1; i <= STAGES; i++) {
        const char name[] = { (char)('0' + i), '\0' };
        const struct flp_declaration stage = { .kind = FLP_NAME_STAGE, .name = flp_bytes_of(name) };
        require(flp_catalog_declare(catalog, &stage, &(uint32_t){ 0 }, NULL) == FLP_OK);
    }
    for (uint32_t tid = 1; tid <= tracks; tid++)
        require(flp_catalog_set_track(catalog, &(uint32_t){ 0 }, 1, tid, flp_bytes_of("t"),
                                      flp_bytes_of("p"), NULL) == FLP_OK);
}

static void write_sample(const struct sample *sample, int fd, size_t per_chunk, uint32_t tracks)
{
    struct flp_catalog catalog;
    fill_catalog(&catalog, tracks);
    struct flp_native_writer *writer;
    const struct flp_native_target target = { .fd = fd, .path = "sample", .flush_ns = 1 };
    require(flp_native_writer_new(&writer, &target, &catalog, NULL) == FLP_OK);
    struct flp_consumer *out = flp_native_writer_consumer(writer);
    for (size_t i = 0; i < sample->count; i++) {
        require(out->events(out, &sample->events[i], 1, NULL) == FLP_OK);
        if ((i + 1) % per_chunk == 0)
            require(flp_consume_watermark(out, sample->events[i].time, NULL) == FLP_OK);
    }
    require(flp_native_writer_finish(writer, NULL) == FLP_OK);
    flp_native_writer_free(writer);
    flp_catalog_free(&catalog);
}

/* Times rise strictly, so that a time identifies an event. */
static struct sample make_sample(uint64_t seed, size_t count, size_t per_chunk, uint32_t tracks)
{
    struct sample sample = { calloc(count, sizeof *sample.events), count, { 0 } };
    require(sample.events);
    int64_t time = 0;
    for (size_t i = 0; i < count; i++) {
        time += 1 + (int64_t)(random_magnitude(&seed) >> 22);
        sample.events[i] = random_event(&seed, time, tracks);
    }
    const int fd = memfd_create("sample", 0);
    write_sample(&sample, fd, per_chunk, tracks);
    const size_t size = (size_t)lseek(fd, 0, SEEK_CUR);
    require(flp_buffer_reserve(&sample.file, size));
    require(pread(fd, sample.file.data, size, 0) == (ssize_t)size);
    sample.file.size = size;
    close(fd);
    return sample;
}

static void free_sample(struct sample *sample)
{
    free(sample->events);
    flp_buffer_free(&sample->file);
}

/* Requires that what it is given is in the sample, in order, with a break wherever it skips. */
struct checker {
    struct flp_consumer consumer;
    const struct sample *sample;
    struct flp_catalog catalog;
    size_t next, seen;
    bool after_break;
};

static void check_event(const struct checker *checker, const struct flp_event *got,
                        const struct flp_event *expected)
{
    const struct flp_name *name = &checker->catalog.names.at[got->subject];
    const uint64_t tid = checker->catalog.tracks.at[got->track].tid;
    assert_true(got->time == expected->time && got->kind == expected->kind);
    assert_true(got->item == expected->item && got->value == expected->value);
    assert_true(got->detail == expected->detail && !got->data == !expected->data);
    assert_true(name->kind == FLP_NAME_UNKNOWN || name->name[0] == (char)('0' + expected->subject));
    assert_true(tid == 0 || tid == expected->track);
    if (got->data)
        assert_memory_equal(got->data, TEXT, got->value);
}

static enum flp_status check_events(struct flp_consumer *self, const struct flp_event *events,
                                    size_t count, struct flp_error *err)
{
    (void)err;
    struct checker *checker = (struct checker *)self;
    const struct sample *sample = checker->sample;
    for (const struct flp_event *event = events; event < events + count; event++) {
        if (event->kind != FLP_EVENT_BREAK) {
            while (checker->after_break && checker->next < sample->count &&
                   sample->events[checker->next].time < event->time)
                checker->next++;
            require(checker->next < sample->count);
            check_event(checker, event, &sample->events[checker->next++]);
            checker->seen++;
        }
        checker->after_break = event->kind == FLP_EVENT_BREAK;
    }
    return FLP_OK;
}

struct outcome {
    enum flp_status status;
    size_t events;
    bool all_named;
};

static struct outcome read_back(const struct sample *sample, size_t size)
{
    struct checker checker = { .consumer = { .events = check_events }, .sample = sample };
    require(flp_catalog_init(&checker.catalog, NULL) == FLP_OK);
    const int fd = memfd_create("copy", 0);
    require(pwrite(fd, sample->file.data, size, 0) == (ssize_t)size);
    struct flp_input in;
    require(flp_input_adopt(&in, fd, "copy", NULL) == FLP_OK);
    struct outcome outcome = { .all_named = true };
    outcome.status = flp_import(&in, NULL, &checker.catalog, &checker.consumer, NULL);
    outcome.events = checker.seen;
    for (size_t id = 1; id < checker.catalog.names.count; id++)
        outcome.all_named &= checker.catalog.names.at[id].kind == FLP_NAME_STAGE;
    flp_input_close(&in);
    flp_catalog_free(&checker.catalog);
    return outcome;
}

TEST(random_events_come_back_unchanged)
{
    const size_t counts[] = { 1, 255, 256, 257, 150000 };
    for (size_t i = 0; i < FLP_COUNT(counts); i++) {
        struct sample sample = make_sample(i, counts[i], 100000, TRACKS);
        const struct outcome outcome = read_back(&sample, sample.file.size);
        assert_int_equal(outcome.status, FLP_OK);
        assert_int_equal(outcome.events, counts[i]);
        free_sample(&sample);
    }
}

TEST(a_cut_at_any_byte_gives_the_whole_chunks_before_it)
{
    struct sample sample = make_sample(7, 40, 10, 3);
    size_t before = 0;
    for (size_t size = 0; size < sample.file.size; size++) {
        const struct outcome outcome = read_back(&sample, size);
        assert_int_equal(outcome.status, size < 8 ? FLP_ERR_FORMAT : FLP_ERR_DAMAGED);
        assert_true(outcome.events == before || outcome.events == before + 10);
        before = outcome.events;
    }
    assert_int_equal(before, 40);
    free_sample(&sample);
}

TEST(a_flip_of_any_byte_is_noticed_and_costs_one_chunk_at_most)
{
    struct sample sample = make_sample(8, 40, 10, 3);
    for (size_t at = 8; at < sample.file.size; at++) {
        sample.file.data[at] ^= (uint8_t)(1U << at % 8);
        const struct outcome outcome = read_back(&sample, sample.file.size);
        assert_int_equal(outcome.status, FLP_ERR_DAMAGED);
        assert_in_range(outcome.events, 30, 40);
        assert_true(outcome.all_named);
        sample.file.data[at] ^= (uint8_t)(1U << at % 8);
    }
    free_sample(&sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_events_come_back_unchanged),
        cmocka_unit_test(a_cut_at_any_byte_gives_the_whole_chunks_before_it),
        cmocka_unit_test(a_flip_of_any_byte_is_noticed_and_costs_one_chunk_at_most),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
