#include "base/units.h"

#include "base/util.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const struct flp_shown unknown = { "-" };

static int decimals_for_three_digits(double value)
{
    return fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
}

/* Each unit is a thousand of the one before, and the first is not divided. */
static struct flp_shown scaled(double value, const char *const units[4])
{
    int unit = 0;
    for (; unit < 3 && fabs(value) >= 999.5; unit++)
        value /= 1000;
    struct flp_shown shown;
    snprintf(shown.text, sizeof shown.text, "%.*f %s", unit ? decimals_for_three_digits(value) : 0,
             value, units[unit]);
    return shown;
}

struct flp_shown flp_show_ns(int64_t ns)
{
    static const char *const units[] = { "ns", "us", "ms", "s" };
    return ns == FLP_UNKNOWN ? unknown : scaled((double)ns, units);
}

struct flp_shown flp_show_bytes(uint64_t bytes)
{
    static const char *const units[] = { "bytes", "kB", "MB", "GB" };
    return scaled((double)bytes, units);
}

struct flp_shown flp_show_count(uint64_t count)
{
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct flp_shown shown = { 0 };
    char *out = shown.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return shown;
}

struct flp_shown flp_show_number(double number)
{
    if (isnan(number))
        return unknown;
    if (number >= 999.5 && number < 1e15)
        return flp_show_count((uint64_t)llround(number));
    struct flp_shown shown;
    if (fabs(number) >= 1 && fabs(number) < 1e15)
        snprintf(shown.text, sizeof shown.text, "%.*f", decimals_for_three_digits(number), number);
    else
        snprintf(shown.text, sizeof shown.text, "%.3g", number);
    return shown;
}

struct flp_shown flp_show_percent(double share)
{
    if (isnan(share))
        return unknown;
    if (share > 0 && share < 0.005)
        return (struct flp_shown){ "<1%" };
    struct flp_shown shown;
    snprintf(shown.text, sizeof shown.text, "%.0f%%", share * 100);
    return shown;
}

struct flp_shown flp_show_change(double share)
{
    if (!(fabs(share) < 1e12))
        return unknown;
    if (fabs(share) < 0.0005)
        return (struct flp_shown){ "0%" };
    struct flp_shown shown;
    snprintf(shown.text, sizeof shown.text, "%+.*f%%", fabs(share) < 0.0995, share * 100);
    return shown;
}

struct unit {
    const char *suffix; /* NULL ends a table */
    double scale;
};

static const struct unit time_units[] = {
    { "ns", 1 },   { "us", 1e3 },   { "µs", 1e3 },   { "ms", 1e6 }, { "s", 1e9 },
    { "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 }, { NULL, 0 },
};
static const struct unit byte_units[] = {
    { "", 1 },        { "K", 0x1p10 },   { "KB", 0x1p10 },  { "KiB", 0x1p10 },
    { "M", 0x1p20 },  { "MB", 0x1p20 },  { "MiB", 0x1p20 }, { "G", 0x1p30 },
    { "GB", 0x1p30 }, { "GiB", 0x1p30 }, { NULL, 0 },
};
static const struct unit no_units[] = { { "", 1 }, { NULL, 0 } };

static int64_t parse_amount(const char *text, const struct unit *unit)
{
    char *suffix;
    const double number = strtod(text, &suffix);
    if (suffix == text || !(number >= 0) || (unit == no_units && number != floor(number)))
        return -1;
    while (unit->suffix && strcasecmp(suffix, unit->suffix) != 0)
        unit++;
    if (!unit->suffix)
        return number == 0 && !*suffix ? 0 : -1;
    const double amount = round(number * unit->scale);
    return amount < 0x1p62 ? (int64_t)amount : -1;
}

int64_t flp_parse_ns(const char *text)
{
    return parse_amount(text, time_units);
}

int64_t flp_parse_bytes(const char *text)
{
    return parse_amount(text, byte_units);
}

int64_t flp_parse_count(const char *text)
{
    return parse_amount(text, no_units);
}
