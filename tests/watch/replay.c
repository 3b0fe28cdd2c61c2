/* Plays a trace into the flight recorder or a rotation, as a collector would in 10 ms rounds, so
 * that tests can give them exact times.
 *
 *     watch_replay TRACE OUT rotate SIZE
 *     watch_replay TRACE OUT KEEP AFTER KEEP_SIZE MAX_FILES RULE...
 */
#include "base/units.h"
#include "collect/flight.h"
#include "collect/rotation.h"
#include "formats/import.h"

#define ROUND_NS (10 * FLP_MS)
#define MAX_RULES 8

struct player {
    struct flp_consumer consumer;
    struct flp_consumer *out;
    struct flp_flight flight;
    int64_t round_ends;
};

static enum flp_status play(struct flp_consumer *self, const struct flp_event *events, size_t count,
                            struct flp_error *err)
{
    struct player *player = (struct player *)self;
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < count; i++) {
        for (; status == FLP_OK && player->round_ends <= events[i].time;
             player->round_ends += ROUND_NS) {
            status = flp_consume_watermark(player->out, player->round_ends, err);
            if (status == FLP_OK && flp_flight_is_due(&player->flight))
                status = flp_flight_write(&player->flight, err);
        }
        if (status == FLP_OK)
            status = flp_consume(player->out, &events[i], 1, err);
    }
    return status;
}

static enum flp_status open_flight(struct player *player, struct flp_catalog *catalog, char **argv,
                                   struct flp_error *err)
{
    static struct flp_condition conditions[MAX_RULES];
    struct flp_flight_plan plan = { argv[2],
                                    flp_parse_ns(argv[3]),
                                    flp_parse_ns(argv[4]),
                                    (uint64_t)flp_parse_bytes(argv[5]),
                                    (uint64_t)flp_parse_count(argv[6]),
                                    conditions,
                                    0 };
    enum flp_status status = FLP_OK;
    for (char **rule = argv + 7; status == FLP_OK && *rule && plan.condition_count < MAX_RULES;
         rule++)
        status = flp_condition_parse(&conditions[plan.condition_count++], *rule, err);
    return status == FLP_OK ? flp_flight_open(&player->flight, catalog, &plan, err) : status;
}

int main(int argc, char **argv)
{
    static struct player player = { .consumer.events = play };
    static struct flp_rotation rotation;
    static struct flp_catalog catalog;
    struct flp_input in;
    struct flp_error err;
    if (argc < 5 || flp_catalog_init(&catalog, &err) != FLP_OK)
        return 2;
    const bool rotates = argc == 5;
    player.out = rotates ? &rotation.consumer : &player.flight.consumer;
    enum flp_status status = flp_input_open(&in, argv[1], &err);
    if (status == FLP_OK)
        status = rotates ? flp_rotation_open(&rotation, &catalog, argv[2],
                                             (uint64_t)flp_parse_bytes(argv[4]), 500 * FLP_MS, &err)
                         : open_flight(&player, &catalog, argv, &err);
    if (status == FLP_OK)
        status = flp_import(&in, NULL, &catalog, &player.consumer, &err);
    if (status == FLP_OK && rotates)
        status = flp_rotation_finish(&rotation, &err);
    if (status != FLP_OK)
        fprintf(stderr, "%s\n", err.message);
    flp_input_close(&in);
    flp_rotation_free(&rotation);
    flp_flight_free(&player.flight);
    flp_catalog_free(&catalog);
    return status != FLP_OK;
}
