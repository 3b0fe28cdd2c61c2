/* One recorded process, as the collector sees it. Its memory may hold anything and change at any
 * moment, so every value is read once and checked. */
#ifndef FLP_COLLECT_PRODUCER_H
#define FLP_COLLECT_PRODUCER_H

#include "collect/clock.h"
#include "collect/entries.h"
#include "collect/meters.h"
#include "model/catalog.h"

#include <sys/types.h>

/* A block with something new in it, as it was when the round began. */
struct flp_pending_block {
    uint32_t thread, sequence;
    uint32_t index, committed;
    bool sealed;
};

struct flp_producer {
    struct flp_control *control;
    size_t mapped_bytes; /* 0 if the mapping is not ours to undo */
    uint32_t block_count;
    pid_t pid;
    bool ended;
    uint64_t first_stamp; /* earlier records were meant for an earlier collector */
    uint64_t lost_reported, lost_last_round;
    uint64_t lost_unnoted; /* reported in events, but not yet in the metadata */
    size_t names_read;
    struct flp_masker masker;
    FLP_ARRAY(uint32_t) names; /* its ids as the catalog's */
    struct flp_map tracks;     /* its threads as the catalog's tracks */
    struct flp_bookmark {
        uint32_t words_read, epoch;
    } * bookmarks;                               /* one per block */
    FLP_ARRAY(struct flp_pending_block) pending; /* by thread, then in order */
    struct flp_meter_reader *meters;
};

/* Maps the memory that a process handed over. `fd` stays the caller's. */
enum flp_status flp_producer_map(struct flp_producer *producer, int fd, pid_t pid,
                                 struct flp_error *err);

/* These two take hold of a process that is already running, and switch its recording on: this
 * process by its control page, or another by a descriptor of its memory that nobody else has. */
enum flp_status flp_producer_attach(struct flp_producer *producer, struct flp_control *control,
                                    pid_t pid, const struct flp_clock *clock,
                                    struct flp_error *err);
enum flp_status flp_producer_take(struct flp_producer *producer, int fd, pid_t pid,
                                  const struct flp_clock *clock, struct flp_error *err);

void flp_producer_switch_off(struct flp_producer *producer);

/* Lets go of the process, which another collector may then take. */
void flp_producer_close(struct flp_producer *producer);

/* Lists the pending blocks, then enters the names that their records can refer to. */
enum flp_status flp_producer_scan(struct flp_producer *producer, struct flp_catalog *catalog,
                                  struct flp_error *err);

/* The track of a pending block's thread, entered or renamed in the catalog as need be. */
enum flp_status flp_producer_track(struct flp_producer *producer,
                                   const struct flp_pending_block *pending,
                                   struct flp_catalog *catalog, uint32_t *track,
                                   struct flp_error *err);

void flp_producer_free_block(struct flp_producer *producer, uint32_t index);

/* Asked once a round: whether it has lost nothing since the last. */
bool flp_producer_stopped_losing(struct flp_producer *producer);

/* Up to `limit` of the lost events that no gap has reported yet; they count as reported. */
uint64_t flp_producer_take_lost(struct flp_producer *producer, uint64_t limit);

#endif
