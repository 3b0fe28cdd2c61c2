#include "base/units.h"

#include "base/util.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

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
