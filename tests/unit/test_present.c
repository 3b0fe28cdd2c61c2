#include "support/unit.h"

#include "analysis/figures.h"
#include "base/units.h"
#include "present/text/page.h"

#include <string.h>

TEST(times_have_three_digits_and_a_unit)
{
    assert_string_equal(flp_show_ns(0).text, "0 ns");
    assert_string_equal(flp_show_ns(999).text, "999 ns");
    assert_string_equal(flp_show_ns(1000).text, "1.00 us");
    assert_string_equal(flp_show_ns(9996).text, "10.0 us");
    assert_string_equal(flp_show_ns(999600).text, "1.00 ms");
    assert_string_equal(flp_show_ns(382400000).text, "382 ms");
    assert_string_equal(flp_show_ns(7200 * FLP_SECOND).text, "7200 s");
    assert_string_equal(flp_show_ns(FLP_UNKNOWN).text, "-");
}

TEST(counts_rates_and_shares)
{
    assert_string_equal(flp_show_count(999).text, "999");
    assert_string_equal(flp_show_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(flp_show_number(29.97).text, "30.0");
    assert_string_equal(flp_show_number(1234.4).text, "1,234");
    assert_string_equal(flp_show_number(0.0125).text, "0.0125");
    assert_string_equal(flp_show_number(NAN).text, "-");
    assert_string_equal(flp_show_percent(0.001).text, "<1%");
    assert_string_equal(flp_show_percent(0).text, "0%");
}

static void assert_printed(const char *text, size_t columns, const char *expected)
{
    char printed[64] = "";
    FILE *out = fmemopen(printed, sizeof printed, "w");
    require(out);
    const size_t filled = flp_put_text(out, text, columns);
    fclose(out);
    assert_string_equal(printed, expected);
    assert_int_equal(filled, strlen(expected));
}

TEST(long_text_keeps_both_ends)
{
    assert_printed("videotestsrc12", 14, "videotestsrc12");
    assert_printed("videotestsrc12", 9, "vid..rc12");
}

TEST(text_cannot_steer_the_terminal)
{
    assert_printed("a\033[2J\n\xff", SIZE_MAX, "a\\x1b[2J\\x0a\\xff");
    assert_printed("\xc2\x9b", SIZE_MAX, "\\u009b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_have_three_digits_and_a_unit),
        cmocka_unit_test(counts_rates_and_shares),
        cmocka_unit_test(long_text_keeps_both_ends),
        cmocka_unit_test(text_cannot_steer_the_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
