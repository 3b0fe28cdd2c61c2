/* Writes Prometheus's text format, version 0.0.4. */
#ifndef FLP_LIVE_EXPOSITION_H
#define FLP_LIVE_EXPOSITION_H

#include "analysis/live/reading.h"
#include "base/array.h"

#include <stdio.h>

/* Starts zeroed, but for `out`. */
struct flp_exposition {
    FILE *out;
    const char *name, *type, *help;    /* of the present family; no help once that is written */
    FLP_ARRAY(char) labels;            /* of the next samples */
    char bounds[FLP_TOTAL_BOUNDS][16]; /* as text, once they have been needed */
    bool failed;                       /* for want of memory */
};

/* A family without samples is left out. */
void flp_expose_family(struct flp_exposition *to, const char *name, const char *type,
                       const char *help);

/* Adds to the labels, which the next call below uses up. An empty value is no label. */
void flp_expose_label(struct flp_exposition *to, const char *name, const char *value);
void flp_expose_number_label(struct flp_exposition *to, const char *name, uint64_t value);

/* NAN is unknown, and gives no sample. */
void flp_expose_real(struct flp_exposition *to, double value);
void flp_expose_count(struct flp_exposition *to, uint64_t value);

/* In seconds, with every `stride`th bound. */
void flp_expose_histogram(struct flp_exposition *to, const struct flp_totals *totals,
                          size_t stride);

/* False if memory ran out on the way. */
bool flp_exposition_finish(struct flp_exposition *to);

#endif
