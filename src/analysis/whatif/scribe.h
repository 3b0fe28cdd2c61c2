/* Writes the script of a stream of events. scribe.c deals the events out to actors, scribe_time.c
 * takes down how their time went, scribe_items.c who has each item, and scribe_fates.c what they
 * did with it. habits.c infers at the end what no single event says. */
#ifndef FLP_ANALYSIS_WHATIF_SCRIBE_H
#define FLP_ANALYSIS_WHATIF_SCRIBE_H

#include "analysis/whatif/script.h"
#include "base/histogram.h"
#include "model/activity.h"
#include "model/consumer.h"

/* A wait that is shorter may be no more than the call that would have waited. */
#define FLP_REAL_WAIT_NS (200 * FLP_US)

/* An item in flight. */
struct flp_noted_item {
    int64_t beat;  /* or FLP_UNKNOWN */
    int64_t ready; /* when it was sent, or its holder last touched it */
    uint32_t holder, lane, ordinal;
    uint32_t first_turn, last_turn; /* in which its holder came by it, and last used it */
    uint32_t last_op;               /* that touched it, its sending above all */
    flp_ref last_ref;
    uint32_t channel; /* that it waits in, or FLP_NO_INDEX; the next free entry, in a free one */
};

struct flp_noted_lane {
    uint32_t arrivals;
    uint32_t last_turn; /* that took from it */
};

/* A send that the recording only implies, to go in after op `after`. */
struct flp_insertion {
    uint32_t after, order;
    struct flp_op op;
};

struct flp_scheduler_figures {
    int64_t running_ns, ready_ns;
    int64_t work_before, work_after; /* the actor's sum of work at the first and the last sample */
    bool has_begun;
};

struct flp_noted_actor {
    uint32_t untraced_source; /* as the actor's `source`, for stages that are none */
    struct flp_activity activity;
    FLP_ARRAY(struct flp_noted_lane) lanes;
    FLP_ARRAY(struct flp_insertion) insertions;
    int64_t beat;          /* of its latest input */
    int64_t idle_ns;       /* in no span or wait, and not yet written down */
    int64_t waiting_from;  /* since when it has only idled or waited for input; or FLP_UNKNOWN */
    uint32_t sending;      /* the channel of a send that may yet turn out to have blocked */
    uint64_t found_queued; /* by that send */
    bool has_output;       /* in this turn */
    int64_t work_ns;
    uint32_t first_unsampled; /* op since the last sample of CPU time, or FLP_NO_INDEX */
    uint64_t cpu_ns;
    struct flp_scheduler_figures scheduler;
};

struct flp_sends_at_depth {
    uint64_t all, blocked;
};

struct flp_noted_channel {
    uint64_t queued, sends;
    int64_t last_send, last_take, first_beat, last_beat;
    FLP_ARRAY(struct flp_sends_at_depth) depths; /* by how many items the send found */
    uint64_t overflow_depth;                     /* the most that it held just as it overflowed */
    bool has_overflowed, drops_newest;
    struct flp_histogram wakes;
};

struct flp_scribe {
    struct flp_consumer consumer;
    struct flp_script script;
    FLP_ARRAY(struct flp_noted_actor) actors;     /* beside the script's */
    FLP_ARRAY(struct flp_noted_channel) channels; /* the same */
    FLP_ARRAY(struct flp_noted_item) items;
    uint32_t free_item;
    FLP_ARRAY(uint32_t) actor_on_track; /* one more than the index of its latest */
    struct flp_map actor_index, channel_index, lane_index, output_index, item_index, offloads;
    FLP_ARRAY(uint32_t) open_offloads; /* by stage */
    bool has_broken;                   /* so there may be items that it knows nothing of */
    bool failed; /* for want of memory; every step may go on after it, to no effect */
};

void flp_scribe_init(struct flp_scribe *scribe, const struct flp_catalog *catalog);

/* After the last event: completes `script`, which the scribe still owns. */
enum flp_status flp_scribe_finish(struct flp_scribe *scribe, struct flp_error *err);

void flp_scribe_free(struct flp_scribe *scribe);

/* ---- Between its files ---- */

/* One actor, as the script and the scribe have it. */
struct flp_pen {
    struct flp_scribe *scribe;
    struct flp_actor *actor;
    struct flp_noted_actor *notes;
    uint32_t index;
    int64_t now;
};

static inline void flp_pen_write(const struct flp_pen *pen, struct flp_op op)
{
    struct flp_op *slot =
        pen->actor->ops.count < FLP_NO_INDEX ? flp_array_push_raw(&pen->actor->ops) : NULL;
    if (slot)
        *slot = op;
    pen->scribe->failed |= !slot;
}

/* The last of the array is the one after it, which has to be there for the sums of held items. */
static inline uint32_t flp_pen_turn(const struct flp_pen *pen)
{
    return (uint32_t)pen->actor->turns.count - 2;
}

void flp_pen_open_turn(const struct flp_pen *pen);

/* scribe_time.c */
void flp_pen_pass(const struct flp_pen *pen, struct flp_slice slice);
void flp_pen_catch_up(const struct flp_pen *pen);
void flp_pen_end_idling(const struct flp_pen *pen);
void flp_pen_await(const struct flp_pen *pen, uint32_t channel, int64_t ready);
void flp_pen_sample(const struct flp_pen *pen, const struct flp_event *event);
/* Takes back the waiting that led up to a birth. Returns whether there was any to speak of. */
bool flp_pen_unwait(const struct flp_pen *pen, bool is_due);

/* scribe_items.c. Using an item takes it, if another actor or a channel has it. */
flp_ref flp_pen_use(const struct flp_pen *pen, flp_item id, uint32_t stage);
void flp_pen_touch(const struct flp_pen *pen, flp_item id);
void flp_pen_expect(const struct flp_pen *pen, flp_item id);
struct flp_noted_item *flp_scribe_find_item(const struct flp_scribe *scribe, flp_item id);
void flp_scribe_forget_item(struct flp_scribe *scribe, flp_item id);
void flp_pen_make_item(const struct flp_pen *pen, flp_item id, int64_t beat);
uint32_t flp_scribe_channel(struct flp_scribe *scribe, uint64_t key, uint32_t stream);
void flp_scribe_note_output(struct flp_scribe *scribe, uint32_t sender, uint32_t channel);
void flp_pen_take(const struct flp_pen *pen, struct flp_noted_item *item, uint32_t stage);
void flp_pen_hold(const struct flp_pen *pen, struct flp_noted_item *item);
flp_ref flp_pen_handle(const struct flp_pen *pen, struct flp_noted_item *item, uint32_t stage,
                       bool may_stay_queued);
void flp_scribe_hold_to_the_end(struct flp_scribe *scribe, const struct flp_noted_item *item);
void flp_scribe_leave_items(struct flp_scribe *scribe);

/* scribe_fates.c */
void flp_pen_follow(const struct flp_pen *pen, const struct flp_event *event);

/* habits.c, joins.c and bounds.c. They fail only for want of memory. */
bool flp_scribe_infer_habits(struct flp_scribe *scribe);
bool flp_study_join(struct flp_actor *actor);
void flp_study_channel(struct flp_channel *channel, const struct flp_noted_channel *notes,
                       const struct flp_traits *traits);

#endif
