/* Which exchanges of different ranks are one collective, or the two ends of one message.
 *
 * No id is shared between ranks. The k-th collective that a rank issues in a group meets the k-th
 * of the other members, and messages pair first in, first out by sender, receiver and tag. */
#ifndef FLP_ANALYSIS_JOB_MEETINGS_H
#define FLP_ANALYSIS_JOB_MEETINGS_H

#include "model/job.h"

enum flp_meeting_fault {
    FLP_MEETING_SHORT = 1,      /* a rank that is in the trace and should take part does not */
    FLP_MEETING_ABSENT = 2,     /* a rank that should take part is not in the trace */
    FLP_MEETING_OPERATIONS = 4, /* its members name different operations */
    FLP_MEETING_SIZES = 8,      /* or different sizes, where the operation needs equal ones */
    FLP_MEETING_NO_PEER = 16,   /* a message that does not say whom it is for, or from */
};

struct flp_meeting {
    uint32_t first, count; /* in `members`: by rank, or the send and then the receive */
    uint32_t ordinal;      /* in its group or between its two ranks, from 0 */
    uint32_t expected;     /* how many ranks should take part */
    uint32_t faults;       /* enum flp_meeting_fault */
};

/* Every exchange is in exactly one meeting. */
struct flp_meetings {
    FLP_ARRAY(struct flp_meeting) list;
    uint32_t *members;    /* indices of exchanges */
    uint32_t *meeting_of; /* by exchange */
    uint32_t world_size;  /* as the trace states it, or else one more than its highest rank */
};

/* Takes a finished job. Free the result even after a failure. */
enum flp_status flp_meetings_match(struct flp_meetings *out, const struct flp_job *job,
                                   struct flp_error *err);
void flp_meetings_free(struct flp_meetings *meetings);

/* Whether its members can be compared: there are several, and they agree on what they do. */
static inline bool flp_meeting_is_sound(const struct flp_meeting *meeting)
{
    return meeting->count > 1 && !(meeting->faults & (FLP_MEETING_OPERATIONS | FLP_MEETING_SIZES));
}

static inline const struct flp_exchange *flp_meeting_member(const struct flp_meetings *meetings,
                                                            const struct flp_job *job,
                                                            const struct flp_meeting *meeting,
                                                            uint32_t index)
{
    return &job->exchanges.at[meetings->members[meeting->first + index]];
}

#endif
