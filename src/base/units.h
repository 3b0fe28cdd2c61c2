/* Figures in the units that people read. What is unknown comes out as "-". */
#ifndef FLP_BASE_UNITS_H
#define FLP_BASE_UNITS_H

#include <stdint.h>

/* Returned by value, so that `flp_show_ns(x).text` can go straight into a printf call. */
struct flp_shown {
    char text[32];
};

struct flp_shown flp_show_ns(int64_t ns);        /* "20.1 ms" */
struct flp_shown flp_show_count(uint64_t count); /* "12,345" */
struct flp_shown flp_show_number(double number); /* "29.9", "1,250" */
struct flp_shown flp_show_percent(double share); /* "82%", "<1%" */
struct flp_shown flp_show_change(double share);  /* "+42%", "-0.3%" */
struct flp_shown flp_show_bytes(uint64_t bytes); /* "1.20 MB" */

/* The other way: "33ms", "64M", "12". Each gives an amount below 2^62, or -1 if the text is none.
 * Zero needs no unit. */
int64_t flp_parse_ns(const char *text);
int64_t flp_parse_bytes(const char *text);
int64_t flp_parse_count(const char *text);

/* "s" unless the count is 1. */
static inline const char *flp_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
