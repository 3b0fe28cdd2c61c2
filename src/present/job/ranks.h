/* The ranks of a job as text and as JSON. */
#ifndef FLP_PRESENT_JOB_RANKS_H
#define FLP_PRESENT_JOB_RANKS_H

#include "analysis/job/ranks.h"
#include "present/job/world.h"

void flp_ranks_print(struct flp_page *page, const struct flp_ranks *ranks,
                     const struct flp_view *view);

void flp_ranks_write_json(FILE *out, const struct flp_ranks *ranks, const struct flp_view *view);

/* The sentences that open the text. */
void flp_ranks_say_verdict(struct flp_page *page, const struct flp_ranks *ranks);

/* The tables of the text, and what it says of the ranks' clocks. */
void flp_ranks_print_ranks(struct flp_page *page, const struct flp_ranks *ranks,
                           const struct flp_view *view);
void flp_ranks_print_steps(struct flp_page *page, const struct flp_ranks *ranks,
                           const struct flp_view *view);
void flp_ranks_print_traffic(struct flp_page *page, const struct flp_ranks *ranks,
                             const struct flp_view *view);
void flp_ranks_say_clocks(struct flp_page *page, const struct flp_world *world);

/* The rank with the longest span; NULL if none has any. */
const struct flp_rank_row *flp_longest_rank(const struct flp_ranks *ranks);

void flp_caveats_of_ranks(struct flp_caveats *caveats, const struct flp_ranks *ranks);

/* NULL for all ranks, or for a message. */
static inline const char *flp_group_name(const struct flp_view *view,
                                         const struct flp_exchange *exchange)
{
    return exchange->group ? view->catalog->names.at[exchange->group].name : NULL;
}

static inline const char *flp_meeting_name(const struct flp_meeting_row *row)
{
    const bool is_pair =
        flp_operation_is_message(row->exchange->operation) && row->meeting->count > 1;
    return is_pair ? "message" : flp_operation_name(row->exchange->operation);
}

#endif
