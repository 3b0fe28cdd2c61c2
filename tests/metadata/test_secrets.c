#include "base/secrets.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

/* On the heap and with no zero behind it, so that a sanitizer sees any step too far. */
static void expect(const char *text, size_t size, const char *masked)
{
    char *copy = malloc(size);
    assert_non_null(copy);
    const size_t left = flp_mask_secrets(memcpy(copy, text, size), size);
    assert_in_range(left, 0, size);
    char result[200];
    snprintf(result, sizeof result, "%.*s", (int)left, copy);
    free(copy);
    if (masked)
        assert_string_equal(result, masked);
}

static void secrets_are_masked(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        { "proxy=me:hunter2@gate:3128", "proxy=me:***@gate:3128" },
        { "proxy=http://me:hunter2@gate", "proxy=http://me:***@gate" },
        { "rtsp://admin:2024,abc@cam/1", "rtsp://admin:***@cam/1" },
        { "udp://a:1,rtsp://b:pass@c", "udp://a:1,rtsp://b:***@c" },
        { "rtsp://user:secret@cam:554/a", "rtsp://user:***@cam:554/a" },
        { "rtsp://u:p@ss@cam/a@b", "rtsp://u:***@cam/a@b" },
        { "rtsp://u:a/b#c?d@cam", "rtsp://u:***@cam" },
        { "rtsp://me@x.org:12345@cam", "rtsp://me@x.org:***@cam" },
        { "redis://:ab@db", "redis://:**@db" },
        { "a://u:first@h,b://v:second@i", "a://u:***@h,b://v:***@i" },
        { "http://h:80,rtsp://u:secret@i", "http://h:80,rtsp://u:***@i" },
        { "http://h/?a=1&token=abcd&key=efgh#top", "http://h/?a=1&token=***&key=***#top" },
        { "rtspsrc user-id=me user-pw=secret ! q", "rtspsrc user-id=me user-pw=*** ! q" },
        { "user-pw=\"two \\\" words\" x", "user-pw=\"***\" x" },
        { "user-pw=two\\ words x", "user-pw=*** x" },
        { "app --password secret --fast", "app --password *** --fast" },
        { "PGPASSWORD=secret apiKey = abcd", "PGPASSWORD=*** apiKey = ***" },
        { "{\"password\": \"a b c\", \"n\": 1}", "{\"password\": \"***\", \"n\": 1}" },
        { "'Authorization: Bearer abcd' x", "'Authorization: ***' x" },
    };
    for (size_t i = 0; i < FLP_COUNT(cases); i++) {
        expect(cases[i][0], strlen(cases[i][0]), cases[i][1]);
        expect(cases[i][1], strlen(cases[i][1]), cases[i][1]);
        for (size_t size = 1; size < strlen(cases[i][0]); size++)
            expect(cases[i][0], size, NULL);
    }
}

static void other_text_is_left_alone(void **state)
{
    (void)state;
    static const char *const cases[] = {
        "http://host:8080/icon@2x.png", "http://[::1]:80/a@b",  "ssh://git@host:22/x",
        "x264enc pass=qual key=value",  "max_tokens=512 bpw=4", "the token: a unit of text",
        "--password --verbose",         "file:///a:b@c",        "password=",
    };
    for (size_t i = 0; i < FLP_COUNT(cases); i++)
        expect(cases[i], strlen(cases[i]), cases[i]);
}

static void an_argument_is_one_value(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        /* two arguments, and the third before and after */
        { "", "--password", "two words", "***" },
        { "", "--password", "-dash", "***" },
        { "", "--no-password", "--fast", "--fast" },
        { "--no-password", "--token", "abcd", "***" },
        { "", "--password=a", "file", "file" },
        { "", "token", "file", "file" },
        { "", "", "user-pw=two words", "user-pw=***" },
        { "user-pw", "=", "hunter2", "***" },
        { "", "user-pw=", "hunter2", "***" },
        { "", "user-pw", "=hunter2", "=***" },
        { "latency", "=", "200", "200" },
        { "user-pw=", "hunter2", "!", "!" },
    };
    for (size_t i = 0; i < FLP_COUNT(cases); i++) {
        enum flp_argument_lead lead = FLP_LEAD_NONE;
        char argument[64];
        for (size_t j = 0; j < 3; j++) {
            snprintf(argument, sizeof argument, "%s", cases[i][j]);
            lead = flp_mask_argument(lead, argument);
        }
        assert_string_equal(argument, cases[i][3]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secrets_are_masked),
        cmocka_unit_test(other_text_is_left_alone),
        cmocka_unit_test(an_argument_is_one_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
