/* Reads one thread's pending blocks during one round, and turns their records into events. */
#ifndef FLP_COLLECT_LANE_H
#define FLP_COLLECT_LANE_H

#include "collect/clock.h"
#include "collect/producer.h"
#include "model/consumer.h"

#define FLP_LANE_EMPTY UINT64_MAX

struct flp_collector_lane {
    uint64_t stamp; /* of the next record, or FLP_LANE_EMPTY once the round has no more */
    uint64_t head;  /* of the same */
    const volatile uint64_t *words;
    uint32_t position, epoch;
    uint32_t track;
    struct flp_producer *producer;
    const struct flp_pending_block *block, *end;
};

/* Events on their way to the consumer, with room for the text of one of them. */
struct flp_batch {
    struct flp_event events[FLP_EVENT_BATCH];
    size_t count;
    bool full;
    uint64_t text[FLP_RECORD_MAX_WORDS];
};

/* Starts on the blocks from `first` up to `end`, which are one thread's. The caller sets `track`.
 */
void flp_lane_open(struct flp_collector_lane *lane, struct flp_producer *producer,
                   const struct flp_pending_block *first, const struct flp_pending_block *end,
                   const struct flp_clock *clock);

/* Adds events until the batch is full or the lane's stamp passes `last_stamp`. Frees the blocks
 * that it finishes. */
void flp_lane_read(struct flp_collector_lane *lane, uint64_t last_stamp,
                   const struct flp_clock *clock, struct flp_batch *batch);

#endif
