/* A snapshot while it is being made. */
#ifndef FLP_ANALYSIS_LIVE_DRAFT_H
#define FLP_ANALYSIS_LIVE_DRAFT_H

#include "analysis/live/ledger.h"
#include "analysis/live/snapshot.h"

/* Names come first: each enters the snapshot's catalog. Once that has its labels, rows follow. */
struct flp_draft {
    struct flp_snapshot *out;

    const struct flp_ledger *ledger;
    const struct flp_period *window;
    struct flp_map names, tracks; /* the collector's ids as the snapshot's */
    bool failed;                  /* for want of memory; ids are then 0 */
};

/* Each gives an id in the snapshot's catalog: for one of the collector's, or for a model's name. */
uint32_t flp_draft_name(struct flp_draft *draft, uint32_t id);
uint32_t flp_draft_track(struct flp_draft *draft, uint32_t id);
uint32_t flp_draft_key(struct flp_draft *draft, const char *name, const char *scope);

struct flp_live_name flp_draft_label(const struct flp_draft *draft, uint32_t own_id);

/* Makes the summary of the window. `faults` names its stage by the collector's id. */
bool flp_draft_judge(struct flp_draft *draft, struct flp_span_faults faults);

void flp_draft_name_rows(struct flp_draft *draft);
bool flp_draft_add_rows(struct flp_draft *draft);

void flp_draft_name_models(struct flp_draft *draft);
bool flp_draft_add_models(struct flp_draft *draft);

#endif
