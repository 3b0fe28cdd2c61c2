#include "support/unit.h"

#include "base/array.h"
#include "base/histogram.h"
#include "base/map.h"
#include "base/options.h"
#include "base/pattern.h"
#include "base/text.h"

#include <fnmatch.h>
#include <stdio.h>

static int by_value(const void *a, const void *b)
{
    return FLP_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

TEST(percentiles_are_within_one_percent_of_a_sorted_list)
{
    uint64_t seed = 1, values[1000];
    for (size_t count = 1; count <= FLP_COUNT(values); count += 37) {
        struct flp_histogram histogram = { 0 };
        uint64_t sum = 0;
        for (size_t i = 0; i < count; i++) {
            sum += values[i] = random_magnitude(&seed) >> 12;
            require(flp_histogram_add(&histogram, values[i]));
        }
        flp_sort(values, count, sizeof *values, by_value);
        for (unsigned percent = 1; percent <= 100; percent++) {
            const uint64_t truth = values[(count * percent + 99) / 100 - 1];
            assert_in_range(flp_histogram_percentile(&histogram, percent), truth - truth / 100,
                            truth + truth / 100);
        }
        assert_int_equal(histogram.sum, sum);
        assert_int_equal(histogram.min, values[0]);
        assert_int_equal(histogram.max, values[count - 1]);
        flp_histogram_free(&histogram);
    }
}

TEST(a_histogram_takes_the_extremes_and_its_sum_saturates)
{
    struct flp_histogram histogram = { 0 };
    const uint64_t values[] = { UINT64_MAX, 0, UINT64_MAX - 1 };
    for (size_t i = 0; i < FLP_COUNT(values); i++)
        require(flp_histogram_add(&histogram, values[i]));
    assert_int_equal(histogram.sum, UINT64_MAX);
    assert_int_equal(histogram.min, 0);
    assert_in_range(flp_histogram_percentile(&histogram, 50), UINT64_MAX / 100 * 99, UINT64_MAX);
    flp_histogram_free(&histogram);
}

TEST(a_map_agrees_with_a_plain_array)
{
    size_t expected[300] = { 0 };
    struct flp_map map = { 0 };
    uint64_t seed = 2;
    for (size_t step = 1; step < 50000; step++) {
        const size_t slot = next_random(&seed) % FLP_COUNT(expected);
        const uint64_t key = (slot + 1) << (slot % 3 * 20);
        struct flp_map_entry *entry = flp_map_find(&map, key);
        assert_int_equal(entry ? entry->index : 0, expected[slot]);
        if (entry && next_random(&seed) % 2) {
            flp_map_remove(&map, entry);
            expected[slot] = 0;
        } else {
            entry = flp_map_insert(&map, key);
            require(entry);
            entry->index = expected[slot] = step;
        }
    }
    assert_null(flp_map_find(&map, 0));
    flp_map_free(&map);
}

TEST(varints_have_the_usual_coding_and_notice_a_cut)
{
    uint8_t bytes[FLP_VARINT_MAX_BYTES];
    assert_int_equal(flp_store_varint(bytes, 300) - bytes, 2);
    assert_memory_equal(bytes, "\xac\x02", 2);
    assert_int_equal(flp_zigzag((uint64_t)-2), 3);
    assert_int_equal(flp_store_varint(bytes, UINT64_MAX) - bytes, sizeof bytes);
    for (size_t size = 0; size <= sizeof bytes; size++) {
        struct flp_cursor cursor = flp_cursor_over((struct flp_bytes){ bytes, size });
        const uint64_t value = flp_take_varint(&cursor);
        assert_int_equal(cursor.overrun, size < sizeof bytes);
        assert_true(cursor.overrun || value == UINT64_MAX);
    }
}

TEST(text_is_cut_between_characters)
{
    assert_int_equal(flp_text_prefix("a\xe2\x82\xac", 3).size, 1);
    assert_int_equal(flp_text_prefix("a\xe2\x82\xac", 4).size, 4);
    assert_int_equal(flp_text_prefix(NULL, 4).size, 0);
}

TEST(malformed_utf8_is_taken_a_byte_at_a_time)
{
    const char *bad[] = {
        "\x80", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82", "\xff"
    };
    for (size_t i = 0; i < FLP_COUNT(bad); i++) {
        const char *at = bad[i];
        assert_int_equal(flp_text_next(&at), FLP_REPLACEMENT_CHARACTER);
        assert_ptr_equal(at, bad[i] + 1);
    }
    const char *good = "\xf0\x9f\x8e\xa5";
    assert_int_equal(flp_text_next(&good), 0x1f3a5);
    assert_int_equal(flp_text_distance("kitten", "Sitting"), 3);
}

TEST(options_of_older_and_newer_callers)
{
    uint64_t out[2], older[] = { 8, 5, 5 }, newer[] = { 24, 5, 0 }, unset[] = { 0, 5, 5 };
    assert_int_equal(flp_options_copy(out, sizeof out, older), FLP_OK);
    assert_int_equal(out[1], 0);
    assert_int_equal(flp_options_copy(out, sizeof out, newer), FLP_OK);
    assert_int_equal(out[1], 5);
    newer[2] = 1;
    assert_int_equal(flp_options_copy(out, sizeof out, newer), FLP_ERR_UNSUPPORTED);
    assert_int_equal(flp_options_copy(out, sizeof out, unset), FLP_ERR_ARGUMENT);
}

TEST(patterns_agree_with_the_c_library)
{
    static const char *const patterns[] = {
        "*.e[tg]?(.gz|.zst)",
        "@(?(.+([0-9])).et?(.gz)|.g)",
        "@(*rank?([-_.])[0-9]*|*.+([0-9]).e*)",
        "rank?(-+([0-9.]))",
        "*.@(gz|zst)",
        "",
    };
    static const char *const pieces[] = { "", ".", "-", "7", "rank", ".et", ".gz", "g" };
    enum { PIECES = FLP_COUNT(pieces) };
    for (size_t i = 0; i < FLP_COUNT(patterns); i++) {
        size_t fitting = 0;
        for (size_t n = 0; n < (size_t)PIECES * PIECES * PIECES * PIECES; n++) {
            char name[32];
            snprintf(name, sizeof name, "%s%s%s%s", pieces[n % PIECES], pieces[n / PIECES % PIECES],
                     pieces[n / PIECES / PIECES % PIECES], pieces[n / PIECES / PIECES / PIECES]);
            const bool fits = fnmatch(patterns[i], name, FNM_EXTMATCH) == 0;
            assert_int_equal(flp_pattern_fits(patterns[i], name), fits);
            fitting += fits;
        }
        assert_true(fitting > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_within_one_percent_of_a_sorted_list),
        cmocka_unit_test(a_histogram_takes_the_extremes_and_its_sum_saturates),
        cmocka_unit_test(a_map_agrees_with_a_plain_array),
        cmocka_unit_test(varints_have_the_usual_coding_and_notice_a_cut),
        cmocka_unit_test(text_is_cut_between_characters),
        cmocka_unit_test(malformed_utf8_is_taken_a_byte_at_a_time),
        cmocka_unit_test(options_of_older_and_newer_callers),
        cmocka_unit_test(patterns_agree_with_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
