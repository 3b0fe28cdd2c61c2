/* The rules for a stream of events: spans pair up, and items keep to their life cycle. */
#ifndef FLP_ANALYSIS_CHECK_AUDIT_H
#define FLP_ANALYSIS_CHECK_AUDIT_H

#include "model/activity.h"
#include "model/catalog.h"
#include "model/findings.h"

struct flp_audit_track {
    struct flp_activity activity;
    uint64_t breaks; /* those that it has caught up with */
    bool in_gap;
};

/* Zero all but the first two. */
struct flp_audit {
    const struct flp_catalog *catalog;
    struct flp_findings *findings;

    FLP_ARRAY(struct flp_audit_track) tracks;
    struct flp_map async_spans; /* id to stage */
    struct flp_map items;       /* those in flight, to where they were last seen */
    uint64_t spans, items_begun, breaks;
    int64_t origin;
    bool started;
    bool has_losses;   /* so any span or item may lack any of its events */
    bool items_lapsed; /* some that are in flight are not in `items` */
    bool is_stray;     /* the latest event ended no span */
};

/* Notes a watermark. */
void flp_audit_reach(struct flp_audit *audit, int64_t time);

/* Fails only for want of memory. */
bool flp_audit_take(struct flp_audit *audit, const struct flp_event *event);

/* Adds a finding whose example tells when the event happened, and where. */
void flp_audit_report(const struct flp_audit *audit, struct flp_findings *findings,
                      const struct flp_rule *rule, uint64_t count, const struct flp_event *event);

/* Reports what is still open. */
void flp_audit_finish(struct flp_audit *audit);

void flp_audit_free(struct flp_audit *audit);

#endif
