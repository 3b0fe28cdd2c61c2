/* What happens next. Each party has one appointment at most, which it may move. Of two at one
 * time, the one that was made first comes first. */
#ifndef FLP_ANALYSIS_WHATIF_AGENDA_H
#define FLP_ANALYSIS_WHATIF_AGENDA_H

#include <stdbool.h>
#include <stdint.h>

struct flp_appointment {
    int64_t time;
    uint64_t serial;
    uint32_t party;
};

struct flp_agenda {
    struct flp_appointment *heap; /* from index 1 */
    uint32_t *place;              /* by party; 0 for none */
    uint32_t count;
    uint64_t serial;
};

/* Fails only for want of memory. Free it either way. */
bool flp_agenda_init(struct flp_agenda *agenda, uint32_t parties);
void flp_agenda_free(struct flp_agenda *agenda);

void flp_agenda_set(struct flp_agenda *agenda, uint32_t party, int64_t time);
void flp_agenda_cancel(struct flp_agenda *agenda, uint32_t party);

/* INT64_MAX if there is none. */
static inline int64_t flp_agenda_next_time(const struct flp_agenda *agenda)
{
    return agenda->count ? agenda->heap[1].time : INT64_MAX;
}

static inline int64_t flp_agenda_time_of(const struct flp_agenda *agenda, uint32_t party)
{
    return agenda->place[party] ? agenda->heap[agenda->place[party]].time : INT64_MAX;
}

#endif
