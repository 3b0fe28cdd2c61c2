/* How often `diff` is wrong, over many seeded trials on made-up runs. */
#include "analysis/diff/differ.h"
#include "analysis/diff/student.h"
#include "analysis/digest/digester.h"
#include "support/unit.h"

#include <stdio.h>

#define PERIOD (100 * FLP_MS)
#define WORK (10 * FLP_MS)
#define CORRELATION 0.9 /* between one frame's work and the next one's */
#define JITTER 0.1      /* of a frame's work */

struct design {
    int trials, frames;
    int runs[FLP_SIDES];
    double noise;    /* between runs */
    double slowdown; /* of the new side */
    const char *rule;
};

/* Shares of the trials. */
struct rates {
    double different, tripped;
};

static double uniform(uint64_t *seed)
{
    return ((double)(next_random(seed) >> 11) + 0.5) * 0x1p-53;
}

static double normal(uint64_t *seed)
{
    const double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

static uint32_t declare(struct flp_catalog *catalog, const char *name, uint32_t flags)
{
    const struct flp_declaration stage = { FLP_NAME_STAGE, flp_bytes_of(name),
                                           .traits.flags = flags };
    uint32_t id = 0;
    require(flp_catalog_declare(catalog, &stage, &id, NULL) == FLP_OK);
    return id;
}

/* One stage, whose work drifts from frame to frame. A frame in fifty is dropped. */
static void play(struct flp_consumer *out, struct flp_catalog *catalog, int frames, double scale,
                 uint64_t *seed)
{
    const uint32_t camera = declare(catalog, "camera", FLP_NAME_SOURCE);
    const uint32_t stage = declare(catalog, "stage", 0), sink = declare(catalog, "sink", 0);
    uint32_t track = 0;
    require(flp_catalog_set_track(catalog, &track, 1, 1, flp_bytes_of("main"), flp_bytes_of("test"),
                                  NULL) == FLP_OK);
    double drift = normal(seed);
    int64_t born = 0;
    for (uint64_t item = 1; item <= (uint64_t)frames; item++) {
        drift = CORRELATION * drift + sqrt(1 - CORRELATION * CORRELATION) * normal(seed);
        const int64_t end = born + llround(WORK * scale * exp(JITTER * drift));
        const uint32_t fate = uniform(seed) < 0.02 ? FLP_EVENT_DROPPED : FLP_EVENT_DONE;
        const struct flp_event events[] = {
            { born, item, .track = track, .subject = camera, .kind = FLP_EVENT_BORN },
            { born, item, .track = track, .subject = stage, .kind = FLP_EVENT_BEGIN },
            { end, .track = track, .kind = FLP_EVENT_END },
            { end, item, .track = track, .subject = sink, .kind = fate },
        };
        require(flp_consume(out, events, FLP_COUNT(events), NULL) == FLP_OK);
        born += PERIOD;
    }
}

static void add_run(struct flp_differ *differ, enum flp_side side, const struct design *design,
                    uint64_t *seed)
{
    struct flp_catalog catalog;
    struct flp_digester digester;
    struct flp_digest digest;
    require(flp_catalog_init(&catalog, NULL) == FLP_OK);
    flp_digester_init(&digester, &catalog, &(struct flp_digest_request){ .with_causes = true });
    const double scale =
        (1 + design->noise * normal(seed)) * (1 + (side == FLP_NEW) * design->slowdown);
    play(digester.consumer, &catalog, design->frames, scale, seed);
    require(flp_digester_finish(&digester, &digest, NULL) == FLP_OK);
    require(digest.blocks.count <= (size_t)5 * FLP_SERIES_BLOCKS);
    require(flp_differ_add(differ, side, &(struct flp_run){ .weight = 1 }, &catalog, &digest, false,
                           NULL) == FLP_OK);
    flp_digest_free(&digest);
    flp_digester_free(&digester);
    flp_catalog_free(&catalog);
}

static struct rates try(struct design design)
{
    struct rates rates = { 0 };
    struct flp_diff_rule rule;
    uint64_t seed = 1;
    require(flp_diff_rule_parse(&rule, design.rule, NULL) == FLP_OK);
    for (int trial = 0; trial < design.trials; trial++) {
        struct flp_catalog names;
        struct flp_differ differ = { .catalog = &names };
        struct flp_diff diff;
        require(flp_catalog_init(&names, NULL) == FLP_OK);
        for (enum flp_side side = 0; side < FLP_SIDES; side++)
            for (int run = 0; run < design.runs[side]; run++)
                add_run(&differ, side, &design, &seed);
        require(flp_differ_finish(&differ, &diff, NULL) == FLP_OK);
        require(flp_differ_check(&differ, &rule, 1, &diff, NULL) == FLP_OK);
        rates.different += (double)diff.is_different / design.trials;
        rates.tripped += (double)diff.has_failed / design.trials;
        flp_diff_free(&diff);
        flp_differ_free(&differ);
        flp_catalog_free(&names);
    }
    printf("%d and %d runs, %+.0f%%: %.1f%% called different, %.1f%% trip %s\n", design.runs[0],
           design.runs[1], 100 * design.slowdown, 100 * rates.different, 100 * rates.tripped,
           design.rule);
    return rates;
}

TEST(quantiles_match_the_published_table)
{
    static const struct {
        double tail, freedom, t;
    } table[] = {
        { 0.1, 1, 3.078 },   { 0.025, 1, 12.706 }, { 0.001, 1, 318.309 }, { 0.025, 2, 4.303 },
        { 0.05, 4, 2.132 },  { 0.001, 4, 7.173 },  { 0.025, 8, 2.306 },   { 0.005, 8, 3.355 },
        { 0.01, 15, 2.602 }, { 0.001, 30, 3.385 }, { 0.025, 100, 1.984 }, { 0.025, 1e9, 1.960 },
    };
    for (size_t i = 0; i < FLP_COUNT(table); i++)
        assert_true(fabs(flp_student_quantile(table[i].tail, table[i].freedom) - table[i].t) <
                    5e-4);
}

/* One and two degrees of freedom have closed forms. */
TEST(quantiles_hold_far_into_the_tail)
{
    for (int digits = 1; digits <= 10; digits++) {
        const double tail = pow(10, -digits), of_two = (1 - 2 * tail) / sqrt(2 * tail * (1 - tail));
        assert_true(fabs(flp_student_quantile(tail, 1) * tan(M_PI * tail) - 1) < 1e-6);
        assert_true(fabs(flp_student_quantile(tail, 2) / of_two - 1) < 1e-6);
    }
}

TEST(equals_are_seldom_called_different)
{
    const struct rates rates = try((struct design){ 600, 300, { 5, 5 }, 0.03, 0, "p50" });
    assert_true(rates.different <= 0.05);
    assert_true(rates.tripped <= 0.05);
}

TEST(a_regression_of_a_fifth_trips_a_limit_of_a_tenth)
{
    assert_true(try((struct design){ 600, 300, { 5, 5 }, 0.03, 0.2, "p50>+10%" }).tripped >= 0.95);
}

TEST(a_change_at_the_limit_seldom_trips_it)
{
    assert_true(try((struct design){ 300, 100, { 5, 5 }, 0.03, 0.1, "p50>+10%" }).tripped <= 0.125);
}

TEST(few_runs_raise_no_more_alarms)
{
    assert_true(try((struct design){ 500, 100, { 2, 2 }, 0.03, 0, "p99" }).different <= 0.05);
    assert_true(try((struct design){ 500, 100, { 8, 2 }, 0.03, 0, "p99" }).different <= 0.05);
    assert_true(try((struct design){ 500, 100, { 5, 1 }, 0.03, 0, "p99" }).different <= 0.05);
}

TEST(blocks_allow_for_correlated_frames)
{
    assert_true(try((struct design){ 500, 200, { 1, 1 }, 0, 0, "p99" }).different <= 0.05);
    assert_true(try((struct design){ 400, 1500, { 1, 1 }, 0, 0, "p99" }).different <= 0.05);
    assert_true(try((struct design){ 100, 1500, { 1, 1 }, 0, 0.2, "p50>+10%" }).tripped >= 0.95);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_match_the_published_table),
        cmocka_unit_test(quantiles_hold_far_into_the_tail),
        cmocka_unit_test(equals_are_seldom_called_different),
        cmocka_unit_test(a_regression_of_a_fifth_trips_a_limit_of_a_tenth),
        cmocka_unit_test(a_change_at_the_limit_seldom_trips_it),
        cmocka_unit_test(few_runs_raise_no_more_alarms),
        cmocka_unit_test(blocks_allow_for_correlated_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
