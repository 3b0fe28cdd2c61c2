/* The flight recorder: keeps the recent past, and writes a file of the time around a trigger. */
#ifndef FLP_COLLECT_FLIGHT_H
#define FLP_COLLECT_FLIGHT_H

#include "collect/sentry.h"
#include "collect/series.h"
#include "formats/native/past.h"

struct flp_flight_plan {
    const char *path;
    int64_t keep_ns, after_ns; /* how much a file holds before its trigger, and after a breach */
    uint64_t max_bytes, max_files;
    const struct flp_condition *conditions;
    size_t condition_count;
};

struct flp_trigger {
    const char *name; /* a condition's text, or a word for anything else */
    char story[400];  /* what happened, as a clause */
    flp_item item;    /* the one to blame, or 0 */
    int64_t born;     /* that item's birth */
    int64_t time;
};

struct flp_flight {
    struct flp_consumer consumer;
    struct flp_breach_listener listener;
    struct flp_flight_plan plan;
    struct flp_catalog *catalog;
    struct flp_series series;
    struct flp_past past; /* from the first watermark on */
    struct flp_sentry sentry;
    int64_t now;
    uint64_t triggers; /* since the last file: the first one's file takes in the others */
    struct flp_trigger first, last;
    int64_t due;
    uint64_t files, missed; /* written, and triggers that found the cap reached */
};

/* Free the flight recorder even after a failure, or if it is only zeroed. */
enum flp_status flp_flight_open(struct flp_flight *flight, struct flp_catalog *catalog,
                                const struct flp_flight_plan *plan, struct flp_error *err);

/* A trigger from outside, whose file is due at once. The last one of a recording is not held to
 * the cap. */
void flp_flight_trigger(struct flp_flight *flight, const char *name, const char *story,
                        bool is_last);

static inline bool flp_flight_is_due(const struct flp_flight *flight)
{
    return flight->triggers && flight->now >= flight->due;
}

/* Writes the file for `first`, as the last of the series. The recorder works on after a failure. */
enum flp_status flp_flight_write(struct flp_flight *flight, struct flp_error *err);

void flp_flight_free(struct flp_flight *flight);

#endif
