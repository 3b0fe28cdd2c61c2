/* The JSON reader against yajl, and against figures worked out by hand. */
#include "formats/json/decimal.h"
#include "formats/json/reader.h"
#include "support/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <yajl/yajl_parse.h>

#define WINDOW_BYTES ((size_t)256 << 10) /* a multiple of what the input reads at once */

static const char sample[] =
    "{\"a\": [1, -0, 2.50, 1e9, -3.25E-2, true, false, null, [], {}, [[{}]]],\r\n"
    "\t\"a\" : \"\\\"\\\\\\/\\b\\f\\n\\r\\t\\u00e9\\u20AC\\ud83d\\ude00 \xc3\xa9\",\n"
    "  \"\": {\"a key that is longer than one vector\": \"\", \"k\\u0041\": "
    "1234567890123456789012}}";

static struct flp_error err;

static void open_bytes(struct flp_input *in, struct flp_bytes bytes)
{
    const int fd = memfd_create("json", 0);
    assert_int_equal(pwrite(fd, bytes.data, bytes.size, 0), bytes.size);
    assert_int_equal(flp_input_adopt(in, fd, "t.json", &err), FLP_OK);
}

/* Both readers write what they see to a log: a letter and a text for each token. */
static int note(void *log, char letter, const void *text, size_t size)
{
    flp_put_varint(log, (uint8_t)letter);
    flp_put_sized(log, (struct flp_bytes){ text, size });
    return 1;
}

static int on_null(void *log)
{
    return note(log, 'w', "null", 4);
}

static int on_boolean(void *log, int value)
{
    return value ? note(log, 'w', "true", 4) : note(log, 'w', "false", 5);
}

static int on_number(void *log, const char *text, size_t size)
{
    return note(log, 'n', text, size);
}

static int on_string(void *log, const unsigned char *text, size_t size)
{
    return note(log, 's', text, size);
}

static int on_object(void *log)
{
    return note(log, '{', "", 0);
}

static int on_array(void *log)
{
    return note(log, '[', "", 0);
}

static int on_end(void *log)
{
    return note(log, '.', "", 0);
}

static bool yajl_accepts(struct flp_bytes text, struct flp_buffer *log)
{
    static const yajl_callbacks callbacks = { on_null,   on_boolean, NULL,      NULL,
                                              on_number, on_string,  on_object, on_string,
                                              on_end,    on_array,   on_end };
    yajl_handle parser = yajl_alloc(&callbacks, NULL, log);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    yajl_config(parser, yajl_allow_trailing_garbage, 1);
    const bool accepts = yajl_parse(parser, text.data, text.size) == yajl_status_ok &&
                         yajl_complete_parse(parser) == yajl_status_ok;
    yajl_free(parser);
    return accepts;
}

static void walk(struct flp_json_reader *json, struct flp_buffer *log)
{
    bool is_object[FLP_JSON_MAX_DEPTH + 1];
    do {
        const struct flp_json_value value = flp_json_read(json);
        note(log, "?wwwns[{"[value.kind], value.text.data, value.text.size);
        if (value.kind >= FLP_JSON_ARRAY)
            is_object[json->depth] = value.kind == FLP_JSON_OBJECT;
        while (json->depth && json->status == FLP_OK) {
            struct flp_bytes key;
            const bool has_keys = is_object[json->depth];
            if (has_keys ? flp_json_next_member(json, &key) : flp_json_next_element(json)) {
                if (has_keys)
                    on_string(log, key.data, key.size);
                break;
            }
            on_end(log);
        }
    } while (json->depth && json->status == FLP_OK);
}

/* Walks through the first value if there is a log, and skips it if not. */
static enum flp_status parse(struct flp_bytes text, struct flp_buffer *log)
{
    struct flp_input in;
    struct flp_json_reader json;
    open_bytes(&in, text);
    flp_json_reader_begin(&json, &in, &err);
    if (log)
        walk(&json, log);
    else
        flp_json_skip(&json);
    const enum flp_status status = flp_json_reader_end(&json);
    flp_input_close(&in);
    return status;
}

static bool agrees_with_yajl(struct flp_bytes ours, struct flp_bytes theirs, bool on_tokens)
{
    struct flp_buffer our_log = { 0 };
    struct flp_buffer their_log = { 0 };
    const bool valid = yajl_accepts(theirs, &their_log);
    const enum flp_status status = parse(ours, &our_log);
    if (valid != (status == FLP_OK))
        fail_msg("yajl says %d of %.*s", valid, (int)theirs.size, theirs.data);
    assert_int_equal(parse(ours, NULL), status);
    if (valid && on_tokens) {
        assert_int_equal(our_log.size, their_log.size);
        assert_memory_equal(our_log.data, their_log.data, our_log.size);
    }
    flp_buffer_free(&our_log);
    flp_buffer_free(&their_log);
    return valid;
}

TEST(every_change_of_one_byte_is_judged_as_yajl_does)
{
    static const char bytes[] = "\"\\/{}[],:-+.019eEutn \n\x01\x1f !#\x7f\x80\xa2\xdc";
    char text[sizeof sample];
    const size_t pair = (size_t)(strstr(sample, "\\ud83d") - sample);
    size_t valid = 0;
    for (size_t at = 1; at < sizeof sample - 1; at++) {
        for (size_t i = 0; i < sizeof bytes; i++) {
            memcpy(text, sample, sizeof text);
            text[at] = bytes[i];
            const struct flp_bytes changed = { (uint8_t *)text, sizeof text - 1 };
            /* yajl has its own way with half a surrogate pair. */
            valid += agrees_with_yajl(changed, changed, at < pair || at >= pair + 12);
        }
    }
    assert_in_range(valid, 1000, 5000);
}

TEST(any_token_may_straddle_the_window)
{
    uint8_t *text = malloc(WINDOW_BYTES + sizeof sample);
    require(text);
    for (size_t inside = 0; inside < sizeof sample; inside++) {
        memset(text, ' ', WINDOW_BYTES);
        memcpy(text + WINDOW_BYTES - inside, sample, sizeof sample);
        const struct flp_bytes padded = { text, WINDOW_BYTES - inside + sizeof sample - 1 };
        assert_true(agrees_with_yajl(padded, flp_bytes_of(sample), true));
    }
    free(text);
}

TEST(a_string_may_be_longer_than_the_window)
{
    struct flp_buffer text = { 0 };
    flp_put_bytes(&text, flp_bytes_of("[\""));
    while (text.size < 5 * WINDOW_BYTES)
        flp_put_bytes(&text, flp_bytes_of("some text\\n"));
    flp_put_bytes(&text, flp_bytes_of("\"]"));
    assert_true(agrees_with_yajl(flp_buffer_bytes(&text), flp_buffer_bytes(&text), true));
    flp_buffer_free(&text);
}

TEST(every_prefix_is_cut_short_and_not_malformed)
{
    struct flp_buffer log = { 0 };
    for (size_t size = 0; size < sizeof sample - 1; size++) {
        const struct flp_bytes prefix = { (const uint8_t *)sample, size };
        assert_int_equal(parse(prefix, &log), FLP_ERR_DAMAGED);
        assert_int_equal(parse(prefix, NULL), FLP_ERR_DAMAGED);
    }
    flp_buffer_free(&log);
}

TEST(errors_give_the_place_and_the_cause)
{
    assert_int_equal(parse(flp_bytes_of("[1,\n2\n x]"), NULL), FLP_ERR_FORMAT);
    assert_string_equal(err.message, "t.json: line 3, byte 7: expected `,` or `]`, but found `x`");
    assert_int_equal(parse(flp_bytes_of("[NaN, Infinity, -Infinity]"), NULL), FLP_OK);
    assert_int_equal(parse(flp_bytes_of("[-NaN]"), NULL), FLP_ERR_FORMAT);

    static uint8_t text[3 * WINDOW_BYTES];
    memset(text, '\n', sizeof text);
    text[sizeof text - 1] = '?';
    assert_int_equal(parse((struct flp_bytes){ text, sizeof text }, NULL), FLP_ERR_FORMAT);
    assert_non_null(strstr(err.message, "line 786432, byte 786431: expected a value"));
    memset(text, '[', sizeof text);
    assert_int_equal(parse((struct flp_bytes){ text, FLP_JSON_MAX_DEPTH }, NULL), FLP_ERR_DAMAGED);
    assert_int_equal(parse((struct flp_bytes){ text, sizeof text }, NULL), FLP_ERR_LIMIT);
}

TEST(one_value_is_taken_from_among_other_text)
{
    struct flp_input in;
    struct flp_json_reader json;
    open_bytes(&in, flp_bytes_of("log\n{\"a\": 1}more"));
    flp_json_reader_peek(&json, &in, 4);
    assert_int_equal(flp_json_read_scalar(&json).kind, FLP_JSON_OBJECT);
    assert_int_equal(flp_json_reader_end(&json), FLP_OK);
    assert_int_equal(in.offset, 0);
    flp_input_skip(&in, 4);
    flp_json_reader_begin(&json, &in, &err);
    flp_json_skip(&json);
    assert_int_equal(flp_json_reader_end(&json), FLP_OK);
    assert_int_equal(in.offset, 12);
    flp_input_close(&in);
}

static void put_unit(struct flp_buffer *text, uint16_t unit, bool big_endian)
{
    unit = big_endian ? htobe16(unit) : htole16(unit);
    flp_put_bytes(text, (struct flp_bytes){ (const uint8_t *)&unit, sizeof unit });
}

TEST(utf16_and_byte_order_marks_are_undone)
{
    static const uint16_t wide[] = u"[\"longer \u00e9\u20ac\U0001f600\"]";
    const struct flp_bytes narrow = flp_bytes_of(u8"[\"longer \u00e9\u20ac\U0001f600\"]");
    for (unsigned form = 0; form < 4; form++) {
        struct flp_buffer text = { 0 };
        if (form & 2)
            put_unit(&text, 0xfeff, form & 1);
        put_unit(&text, wide[0], form & 1);
        /* The surrogate pair is to straddle the window. */
        while (text.size < WINDOW_BYTES - 22)
            put_unit(&text, ' ', form & 1);
        for (size_t i = 1; wide[i]; i++)
            put_unit(&text, wide[i], form & 1);
        assert_true(agrees_with_yajl(flp_buffer_bytes(&text), narrow, true));
        flp_buffer_free(&text);
    }
    assert_true(agrees_with_yajl(flp_bytes_of("\xef\xbb\xbf[1]"), flp_bytes_of("[1]"), true));
    assert_true(agrees_with_yajl(flp_bytes_of("\"\\ud83dx\""), flp_bytes_of("\"\\ufffdx\""), true));
}

TEST(decimals_are_scaled_exactly)
{
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {
        { "1700000000000000.123", INT64_C(1700000000000000123) },
        { "9223372036854775.807", INT64_MAX },
        { "1.5e3", 1500000 },
        { "12", 12000 },
        { "0.0005", 1 },
        { "0.00049999", 0 },
        { "-2.0015", -2002 },
        { "25E-4", 3 },
        { "7.1", 7100 },
        { "0e99999999999999999999", 0 },
        { "1e-99999999999999999999", 0 },
        { "123456789.25", INT64_C(123456789250) },
        { "12345678", INT64_C(12345678000) },
        { "9223372036854775.808", FLP_UNKNOWN },
        { "99999999999999999", FLP_UNKNOWN },
        { "1e16", FLP_UNKNOWN },
        { "", FLP_UNKNOWN },
        { "-", FLP_UNKNOWN },
        { "1e", FLP_UNKNOWN },
        { "1 ", FLP_UNKNOWN },
        { "NaN", FLP_UNKNOWN },
        { "1234567:9", FLP_UNKNOWN },
        { ".", FLP_UNKNOWN },
    };
    for (size_t i = 0; i < FLP_COUNT(cases); i++) {
        int64_t ns = FLP_UNKNOWN;
        assert_int_equal(flp_decimal_scaled(flp_bytes_of(cases[i].text), 3, &ns),
                         cases[i].ns != FLP_UNKNOWN);
        assert_int_equal(ns, cases[i].ns);
    }
    uint64_t count = 0;
    assert_true(flp_decimal_unsigned(flp_bytes_of("18446744073709551615"), &count));
    assert_int_equal(count, UINT64_MAX);
    assert_false(flp_decimal_unsigned(flp_bytes_of("18446744073709551616"), &count));
    double real = 0;
    assert_true(flp_decimal_real(flp_bytes_of("-0.001250e2"), &real) && real == -0.125);
    assert_true(flp_decimal_real(flp_bytes_of("0.1"), &real) && real == 0.1);
    assert_true(flp_decimal_real(flp_bytes_of("NaN"), &real) && isnan(real));
    assert_false(flp_decimal_real(flp_bytes_of("0x10"), &real));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_change_of_one_byte_is_judged_as_yajl_does),
        cmocka_unit_test(any_token_may_straddle_the_window),
        cmocka_unit_test(a_string_may_be_longer_than_the_window),
        cmocka_unit_test(every_prefix_is_cut_short_and_not_malformed),
        cmocka_unit_test(errors_give_the_place_and_the_cause),
        cmocka_unit_test(one_value_is_taken_from_among_other_text),
        cmocka_unit_test(utf16_and_byte_order_marks_are_undone),
        cmocka_unit_test(decimals_are_scaled_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
