#include "formats/chakra/value.h"

#include "base/ascii.h"
#include "formats/json/decimal.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

bool flp_et_integer(uint32_t member, uint64_t number, int64_t *out)
{
    switch (member) {
    case ET_INT32:
    case ET_SFIXED32:
        *out = (int32_t)number;
        return true;
    case ET_UINT32:
    case ET_FIXED32:
        *out = (uint32_t)number;
        return true;
    case ET_SINT32:
    case ET_SINT64:
        *out = (int64_t)flp_unzigzag(member == ET_SINT32 ? (uint32_t)number : number);
        return true;
    case ET_BOOL:
        *out = number != 0;
        return true;
    default:
        *out = (int64_t)number;
        return member == ET_INT64 || member == ET_SFIXED64 ||
               ((member == ET_UINT64 || member == ET_FIXED64) && *out >= 0);
    }
}

double flp_et_real(uint32_t type, uint64_t number)
{
    const uint32_t bits = (uint32_t)number;
    float narrow;
    memcpy(&narrow, &bits, sizeof narrow);
    return type == ET_FLOAT ? (double)narrow : flp_real_from_bits(number);
}

static bool real_from_text(uint32_t type, struct flp_bytes text, uint64_t *number)
{
    double real;
    if (!flp_decimal_real(text, &real))
        return false;
    const float narrow = (float)real;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    *number = type == ET_FLOAT ? bits : flp_real_to_bits(real);
    return type == ET_DOUBLE || isfinite(narrow) || !isfinite(real);
}

static void real_to_text(uint32_t type, uint64_t number, char text[ET_NUMBER_TEXT_BYTES])
{
    const double real = flp_et_real(type, number);
    if (!isfinite(real) || real == 0) { /* some parsers take "-0" for an integer */
        snprintf(text, ET_NUMBER_TEXT_BYTES, "%s%s", signbit(real) && !isnan(real) ? "-" : "",
                 isnan(real) ? "NaN"
                 : real == 0 ? "0.0"
                             : "Infinity");
        return;
    }
    uint64_t back = ~number;
    for (int digits = type == ET_FLOAT ? FLT_DIG : DBL_DIG;
         digits <= DBL_DECIMAL_DIG && back != number; digits++) {
        snprintf(text, ET_NUMBER_TEXT_BYTES, "%.*g", digits, real);
        (void)real_from_text(type, flp_bytes_of(text), &back);
    }
}

void flp_et_number_to_text(uint32_t type, uint64_t number, char text[ET_NUMBER_TEXT_BYTES])
{
    int64_t integer;
    if (et_type_is_real(type))
        real_to_text(type, number, text);
    else if (type == ET_BOOL)
        snprintf(text, ET_NUMBER_TEXT_BYTES, "%s", number ? "true" : "false");
    else if (flp_et_integer(type, number, &integer))
        snprintf(text, ET_NUMBER_TEXT_BYTES, "%" PRId64, integer);
    else
        snprintf(text, ET_NUMBER_TEXT_BYTES, "%" PRIu64, number);
}

bool flp_et_number_from_text(uint32_t type, struct flp_bytes text, uint64_t *number)
{
    if (et_type_is_real(type))
        return real_from_text(type, text, number);
    if (type == ET_UINT64 || type == ET_FIXED64)
        return flp_decimal_unsigned(text, number);
    int64_t integer = INT64_MIN, held; /* which is the one that flp_decimal_signed() refuses */
    if (!flp_is_word(text, "-9223372036854775808") && !flp_decimal_signed(text, &integer))
        return false;
    *number =
        type == ET_SINT32 || type == ET_SINT64 ? flp_zigzag((uint64_t)integer) : (uint64_t)integer;
    return flp_et_integer(type, *number, &held) && held == integer;
}

void flp_et_put_packed(struct flp_buffer *out, uint32_t type, uint64_t number)
{
    const uint32_t wire_type = et_member_wire_type(type);
    uint8_t fixed[8];
    flp_store_le64(fixed, number);
    if (wire_type == FLP_WIRE_VARINT)
        flp_put_varint(out, number);
    else
        flp_put_bytes(out, (struct flp_bytes){ fixed, wire_type == FLP_WIRE_FIXED64 ? 8 : 4 });
}

void flp_et_put_field(struct flp_buffer *out, uint32_t field, uint32_t member,
                      const struct et_value *value)
{
    const uint32_t wire_type = et_member_wire_type(member);
    flp_put_varint(out, FLP_WIRE_KEY(field, wire_type));
    if (wire_type == FLP_WIRE_BYTES)
        flp_put_sized(out, value->bytes);
    else
        flp_et_put_packed(out, member, value->number);
}

bool flp_et_is_message(struct flp_bytes bytes)
{
    struct flp_cursor cursor = flp_cursor_over(bytes);
    for (struct flp_field field; flp_take_whole_field(&cursor, &field);)
        continue;
    return flp_cursor_at_end(&cursor);
}

static bool take_packed(struct et_values *values, struct et_value *out)
{
    const uint32_t wire_type = et_member_wire_type(values->type);
    *out = (struct et_value){ 0 };
    if (wire_type == FLP_WIRE_VARINT)
        out->number = flp_take_varint(&values->packed);
    else
        for (unsigned shift = 0; shift < (wire_type == FLP_WIRE_FIXED64 ? 64U : 32U); shift += 8)
            out->number |= (uint64_t)flp_take_byte(&values->packed) << shift;
    values->is_malformed = values->packed.overrun;
    return !values->is_malformed;
}

bool flp_et_next_value(struct et_values *values, struct et_value *out)
{
    while (flp_cursor_at_end(&values->packed)) {
        struct flp_field field;
        const enum flp_field_result result = flp_take_field(&values->message, &field);
        if (result != FLP_FIELD_READ) {
            values->is_malformed = result != FLP_FIELD_NONE;
            return false;
        }
        if (field.number == values->field && field.type == et_member_wire_type(values->type)) {
            *out = et_value_of(&field);
            return true;
        }
        if (field.number == values->field && field.type == FLP_WIRE_BYTES)
            values->packed = flp_cursor_over(field.bytes);
    }
    return take_packed(values, out);
}
