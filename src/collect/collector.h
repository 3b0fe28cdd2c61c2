/* Drains the recorded processes' shared memory into a consumer, as one stream in time order.
 *
 * It works in rounds. A round reads the clock, then merges every record stamped up to that
 * reading, which becomes the watermark. A record that is committed later with an earlier stamp
 * belongs to a call that was still under way at the reading, so it is dated there. */
#ifndef FLP_COLLECT_COLLECTOR_H
#define FLP_COLLECT_COLLECTOR_H

#include "collect/clock.h"
#include "collect/meters.h"
#include "model/catalog.h"
#include "model/consumer.h"

#include <sys/types.h>

/* How often to run a round: the default pool holds 20 times this at 10 M spans a second. */
#define FLP_ROUND_NS (10 * FLP_MS)

struct flp_collector;

struct flp_collector_counts {
    uint64_t processes, events;
};

/* `clock` is copied. `catalog` must outlive the collector. */
enum flp_status flp_collector_new(struct flp_collector **out, const struct flp_clock *clock,
                                  struct flp_catalog *catalog, struct flp_error *err);

/* Switches recording off in every process that it holds. */
void flp_collector_free(struct flp_collector *collector);

/* Adds a process that handed over its memory, with recording already on. `fd` stays the caller's.
 */
enum flp_status flp_collector_add(struct flp_collector *collector, int fd, pid_t pid,
                                  struct flp_error *err);

/* Adds a running process whose memory is mapped at `control`, and switches its recording on. */
enum flp_status flp_collector_attach(struct flp_collector *collector, struct flp_control *control,
                                     pid_t pid, struct flp_error *err);

/* The same for another process, by a newly opened descriptor of its memory, which stays the
 * caller's. FLP_ERR_BUSY while another collector holds it. */
enum flp_status flp_collector_take(struct flp_collector *collector, int fd, pid_t pid,
                                   struct flp_error *err);

/* Fixes where the round ends. Add new processes after this and before draining: one that says
 * hello later can have no record inside the round. The last round switches recording off. */
void flp_collector_begin_round(struct flp_collector *collector, bool last);

enum flp_status flp_collector_drain(struct flp_collector *collector, struct flp_consumer *out,
                                    struct flp_error *err);

/* Between rounds: tells `sink` what every process's meters have gained. From then on a drain also
 * tells it of the last frames of each process that it lets go of. */
enum flp_status flp_collector_read_meters(struct flp_collector *collector,
                                          struct flp_meter_sink *sink, struct flp_error *err);

/* Allows rounds five times as long while events are few, which saves a quarter of the CPU time. */
void flp_collector_allow_long_rounds(struct flp_collector *collector);

/* How long to sleep before the next round. */
int64_t flp_collector_rest_ns(const struct flp_collector *collector);

struct flp_collector_counts flp_collector_counts(const struct flp_collector *collector);

#endif
