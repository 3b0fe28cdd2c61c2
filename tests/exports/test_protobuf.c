/* The wire reader on messages that are cut short or wrong, and the writer on known bytes. */
#include "base/protobuf.h"
#include "support/unit.h"

#define BYTES(literal) ((struct flp_bytes){ (const uint8_t *)(literal), sizeof(literal) - 1 })
#define NINE_MORE "\xff\xff\xff\xff\xff\xff\xff\xff\xff"

static enum flp_field_result take(struct flp_bytes bytes, struct flp_field *field)
{
    struct flp_cursor cursor = flp_cursor_over(bytes);
    const enum flp_field_result result = flp_take_field(&cursor, field);
    assert_true(result == FLP_FIELD_READ ? flp_cursor_at_end(&cursor) : cursor.at == bytes.data);
    return result;
}

static void every_prefix_of_a_field_is_cut(void **state)
{
    (void)state;
    const struct {
        struct flp_bytes bytes;
        uint32_t number;
        uint64_t value;
    } cases[] = {
        { BYTES("\x08\x96\x01"), 1, 150 },
        { BYTES("\xf8\xff\xff\xff\x0f" NINE_MORE "\x01"), (1U << 29) - 1, UINT64_MAX },
        { BYTES("\x11\x01\0\0\0\0\0\0\x80"), 2, (UINT64_C(1) << 63) + 1 },
        { BYTES("\x85\x01\x02\x01\0\0"), 16, 258 },
        { BYTES("\x1a\x03xyz"), 3, 3 },
    };
    for (size_t i = 0; i < FLP_COUNT(cases); i++) {
        struct flp_field field;
        for (size_t size = 0; size < cases[i].bytes.size; size++)
            assert_int_equal(take((struct flp_bytes){ cases[i].bytes.data, size }, &field),
                             size ? FLP_FIELD_CUT : FLP_FIELD_NONE);
        assert_int_equal(take(cases[i].bytes, &field), FLP_FIELD_READ);
        assert_int_equal(field.number, cases[i].number);
        assert_int_equal(field.value, cases[i].value);
    }
}

static void a_cut_field_gives_the_bytes_that_it_has(void **state)
{
    (void)state;
    struct flp_field field;
    assert_int_equal(take(BYTES("\x0a" NINE_MORE "\x01xy"), &field), FLP_FIELD_CUT);
    assert_int_equal(field.value, UINT64_MAX);
    assert_int_equal(field.bytes.size, 2);
}

static void what_no_further_bytes_could_mend_is_bad(void **state)
{
    (void)state;
    const struct flp_bytes cases[] = {
        BYTES("\x00\x01"),                  /* field 0 */
        BYTES("\x80\x80\x80\x80\x10\x01"),  /* field 2^29 */
        BYTES("\x0b"),                      /* a group */
        BYTES("\x0f\x01"),                  /* wire type 7 */
        BYTES("\x08" NINE_MORE "\xff\x01"), /* a value of eleven bytes */
        BYTES("\x08" NINE_MORE "\xff"),     /* the same, at the end */
        BYTES("\x0a" NINE_MORE "\xff"),     /* a length */
        BYTES(NINE_MORE "\xff"),            /* a key */
    };
    for (size_t i = 0; i < FLP_COUNT(cases); i++)
        assert_int_equal(take(cases[i], &(struct flp_field){ 0 }), FLP_FIELD_BAD);
}

static void a_nested_message_makes_room_for_its_length(void **state)
{
    (void)state;
    static const uint8_t zeros[126];
    struct flp_buffer out = { 0 };
    const size_t begun = flp_begin_message(&out, 3);
    flp_put_bytes_field(&out, 1, (struct flp_bytes){ zeros, sizeof zeros });
    flp_end_message(&out, begun);
    assert_int_equal(out.size, 131);
    assert_memory_equal(out.data, "\x1a\x80\x01\x0a\x7e\0", 6);
    flp_buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_prefix_of_a_field_is_cut),
        cmocka_unit_test(a_cut_field_gives_the_bytes_that_it_has),
        cmocka_unit_test(what_no_further_bytes_could_mend_is_bad),
        cmocka_unit_test(a_nested_message_makes_room_for_its_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
