#include "formats/json/decimal.h"

#include "base/ascii.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Far beyond any double, and beyond the digits of any token. */
#define MAX_EXPONENT INT64_C(1000000000000)
/* The nearest double depends on no more digits than this, and on whether any other is not 0. */
#define REAL_DIGITS 768
/* In 64 unsigned bits. */
#define DIGITS_THAT_FIT 19

struct decimal {
    bool negative;
    struct flp_bytes whole, fraction; /* digits */
    int64_t exponent;
};

static bool take_if(struct flp_cursor *text, uint8_t byte)
{
    const bool is_next = !flp_cursor_at_end(text) && *text->at == byte;
    if (is_next)
        text->at++;
    return is_next;
}

static struct flp_bytes take_digits(struct flp_cursor *text)
{
    const uint8_t *start = text->at;
    while (!flp_cursor_at_end(text) && flp_is_digit(*text->at))
        text->at++;
    return (struct flp_bytes){ start, (size_t)(text->at - start) };
}

static bool take_exponent(struct flp_cursor *text, int64_t *exponent)
{
    const bool negative = !take_if(text, '+') && take_if(text, '-');
    const struct flp_bytes digits = take_digits(text);
    for (size_t i = 0; i < digits.size && *exponent < MAX_EXPONENT; i++)
        *exponent = *exponent * 10 + (digits.data[i] - '0');
    *exponent = negative ? -*exponent : *exponent;
    return digits.size > 0;
}

static bool split(struct flp_bytes bytes, struct decimal *number)
{
    struct flp_cursor text = flp_cursor_over(bytes);
    *number = (struct decimal){ .negative = take_if(&text, '-') };
    number->whole = take_digits(&text);
    if (take_if(&text, '.'))
        number->fraction = take_digits(&text);
    if ((take_if(&text, 'e') || take_if(&text, 'E')) && !take_exponent(&text, &number->exponent))
        return false;
    return flp_cursor_at_end(&text) && number->whole.size + number->fraction.size > 0;
}

/* Counted from the first; zeros follow the last. */
static unsigned digit_at(const struct decimal *number, size_t index)
{
    if (index < number->whole.size)
        return number->whole.data[index] - (unsigned)'0';
    index -= number->whole.size;
    return index < number->fraction.size ? number->fraction.data[index] - (unsigned)'0' : 0;
}

static bool append_digit(uint64_t *value, unsigned digit)
{
    return !__builtin_mul_overflow(*value, 10, value) &&
           !__builtin_add_overflow(*value, digit, value);
}

static bool give_signed(uint64_t magnitude, bool negative, int64_t *out)
{
    if (magnitude > INT64_MAX)
        return false;
    *out = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

static __attribute__((noinline)) bool scale_any(struct flp_bytes text, int scale, int64_t *out)
{
    struct decimal number;
    if (!split(text, &number))
        return false;
    const int64_t digits = (int64_t)(number.whole.size + number.fraction.size);
    const int64_t kept = (int64_t)number.whole.size + number.exponent + scale;
    uint64_t value = 0;
    for (int64_t i = 0; i < kept && (i < digits || value); i++)
        if (!append_digit(&value, digit_at(&number, (size_t)i)))
            return false;
    const bool rounds_up = kept >= 0 && digit_at(&number, (size_t)kept) >= 5;
    return give_signed(flp_add_saturating(value, rounds_up), number.negative, out);
}

/* Eight digits at once: pairs are joined, then fours, then all. False if one is no digit. */
static FLP_ALWAYS_INLINE bool append_eight(uint64_t *value, const uint8_t *at)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    uint64_t digits = flp_load_le64(at) ^ each * '0';
    if (((digits + each * (0x80 - 10)) | digits) & each * 0x80)
        return false;
    digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *value = *value * 100000000 + (uint32_t)(digits * 10000 + (digits >> 32));
    return true;
}

/* Returns where the digits stop. It does not look for overflow. */
static FLP_ALWAYS_INLINE const uint8_t *append_digits(uint64_t *value, const uint8_t *at,
                                                      const uint8_t *end)
{
    while (end - at >= 8 && append_eight(value, at))
        at += 8;
    for (; at != end && flp_is_digit(*at); at++)
        *value = *value * 10 + (*at - (unsigned)'0');
    return at;
}

/* Nearly every number has no sign, no exponent and nothing to round, and surely fits. */
bool flp_decimal_scaled(struct flp_bytes text, int scale, int64_t *out)
{
    if (text.size == 0 || !flp_is_digit(text.data[0]))
        return scale_any(text, scale, out);
    uint64_t value = 0;
    const uint8_t *end = text.data + text.size;
    const uint8_t *point = append_digits(&value, text.data, end);
    const ptrdiff_t decimals = point == end ? 0 : end - point - 1;
    if (point - text.data + scale > DIGITS_THAT_FIT || decimals > scale ||
        (point != end && (*point != '.' || append_digits(&value, point + 1, end) != end)))
        return scale_any(text, scale, out);
    for (ptrdiff_t i = decimals; i < scale; i++)
        value *= 10;
    return give_signed(value, false, out);
}

bool flp_decimal_unsigned(struct flp_bytes text, uint64_t *out)
{
    uint64_t value = 0;
    for (size_t i = 0; i < text.size; i++)
        if (!flp_is_digit(text.data[i]) || !append_digit(&value, text.data[i] - (unsigned)'0'))
            return false;
    if (text.size)
        *out = value;
    return text.size > 0;
}

bool flp_decimal_signed(struct flp_bytes text, int64_t *out)
{
    const bool negative = text.size && text.data[0] == '-';
    if (negative)
        text = (struct flp_bytes){ text.data + 1, text.size - 1 };
    uint64_t magnitude;
    return flp_decimal_unsigned(text, &magnitude) && give_signed(magnitude, negative, out);
}

/* strtod() gets digits and an exponent, but no decimal point, which the locale could redefine. */
static double nearest_double(const struct decimal *number)
{
    char plain[REAL_DIGITS + 32] = "0";
    size_t size = 1;
    int64_t exponent = number->exponent - (int64_t)number->fraction.size;
    bool inexact = false;
    for (size_t i = 0; i < number->whole.size + number->fraction.size; i++) {
        const unsigned digit = digit_at(number, i);
        if (size > REAL_DIGITS) {
            inexact |= digit != 0;
            exponent++;
        } else if (digit || size > 1) {
            plain[size++] = (char)('0' + digit);
        }
    }
    snprintf(plain + size, sizeof plain - size, "%de%" PRId64, inexact, exponent - 1);
    const double magnitude = strtod(plain, NULL);
    return number->negative ? -magnitude : magnitude;
}

bool flp_decimal_real(struct flp_bytes text, double *out)
{
    struct decimal number;
    if (split(text, &number))
        *out = nearest_double(&number);
    else if (flp_is_word(text, "NaN"))
        *out = NAN;
    else if (flp_is_word(text, "Infinity") || flp_is_word(text, "-Infinity"))
        *out = text.data[0] == '-' ? -INFINITY : INFINITY;
    else
        return false;
    return true;
}
