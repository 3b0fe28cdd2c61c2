/* Reads a process's meters straight from their counters, so a program that never ticks, or hangs,
 * is still read rightly. The table may hold anything, so every value is read once and checked. */
#ifndef FLP_COLLECT_METERS_H
#define FLP_COLLECT_METERS_H

#include "base/error.h"
#include "model/meters.h"

/* Embed it as the first member. */
struct flp_meter_sink {
    enum flp_status (*take)(struct flp_meter_sink *self, const struct flp_meter_news *news,
                            struct flp_error *err);
};

struct flp_control;
struct flp_meter_reader;

/* Tells `sink` of every meter and every known source, also those that gained nothing. `*reader`
 * starts as NULL. `since` is when the meters were last read, or 0 if never. */
enum flp_status flp_meters_read(struct flp_meter_reader **reader, struct flp_control *control,
                                pid_t pid, int64_t since, int64_t now, struct flp_meter_sink *sink,
                                struct flp_error *err);

void flp_meter_reader_free(struct flp_meter_reader *reader);

#endif
