/* Six bytes make an event, among so few tracks, names and items that they soon form pipelines and
 * graphs. */
#ifndef FLP_TESTS_FUZZ_EVENTS_H
#define FLP_TESTS_FUZZ_EVENTS_H

#include "analysis/whatif/script.h"
#include "fuzz/analyses.h"

enum { EVENT_BYTES = 6, MAX_EVENTS = 400, NAMES = 8, TRACKS = 4, ITEMS = 12 };

static inline void require(bool condition)
{
    if (!condition)
        abort();
}

static inline void declare(struct flp_catalog *catalog, uint8_t choices)
{
    for (uint32_t i = 1; i < NAMES; i++) {
        const char name[] = { (char)('a' + i), '<', '?', '\0' }; /* which no page may hold */
        const struct flp_declaration declaration = {
            .kind = i > NAMES / 2 ? FLP_NAME_STREAM : FLP_NAME_STAGE,
            .name = flp_bytes_of(name),
            .scope = flp_bytes_of(""),
            .type = flp_bytes_of(""),
            .traits = { .flags = i <= 2   ? FLP_NAME_SOURCE
                                 : i == 3 ? choices & FLP_NAME_POOLED
                                          : 0,
                        .when_full = (choices + i) % 3,
                        .capacity = (choices / 8 + i) % 3 },
        };
        require(flp_catalog_declare(catalog, &declaration, &(uint32_t){ 0 }, NULL) == FLP_OK);
    }
    for (uint32_t i = 0; i < TRACKS; i++) {
        uint32_t id = 0;
        require(flp_catalog_set_track(catalog, &id, 1, i, flp_bytes_of("t"), flp_bytes_of(""),
                                      NULL) == FLP_OK);
        flp_catalog_place_track(catalog, id, i / 2, ((uint32_t)choices >> i) % 4);
    }
}

static inline void feed(struct flp_consumer *consumer, const uint8_t *data, size_t size)
{
    int64_t time = 0;
    for (size_t i = 0; i < size / EVENT_BYTES && i < MAX_EVENTS; i++, data += EVENT_BYTES) {
        const uint64_t scale = data[5] < 250 ? (uint64_t)(100 * FLP_US) : UINT64_C(1) << 56;
        time = flp_later(time, (int64_t)(data[5] % 16 * scale));
        struct flp_event event = { .time = time,
                                   .kind = data[0] % 32,
                                   .track = 1 + data[0] / 32 % TRACKS,
                                   .subject = data[1] % NAMES,
                                   .item = data[2] % ITEMS,
                                   .value = data[3] < 128 ? data[3] % ITEMS : data[3] * scale,
                                   .detail = data[4] % 10 };
        require(consumer->events(consumer, &event, 1, NULL) == FLP_OK);
    }
}

#endif
