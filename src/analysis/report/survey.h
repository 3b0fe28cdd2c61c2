/* Turns events into what a timeline shows: an overview of the whole run, and shapes to draw. */
#ifndef FLP_ANALYSIS_REPORT_SURVEY_H
#define FLP_ANALYSIS_REPORT_SURVEY_H

#include "analysis/report/detail.h"
#include "analysis/report/overview.h"
#include "analysis/why/why.h"
#include "model/hops.h"

#define FLP_SURVEY_LANES 4000

/* A zeroed one is empty. Times count from the start of the trace. */
struct flp_survey {
    struct flp_overview overview;
    struct flp_detail detail;
    int64_t end;
    bool lacks_lanes; /* there were too many */
};

/* It points into itself, so it must stay where it is. */
struct flp_surveyor {
    struct flp_walk_listener listener;
    struct flp_walk walk;
    struct flp_hops hops;
    struct flp_survey *survey;
    const struct flp_event *event; /* the one being taken */
    uint64_t last_id;
    bool has_items;
};

void flp_surveyor_init(struct flp_surveyor *surveyor, const struct flp_catalog *catalog,
                       struct flp_survey *survey);

/* These two fail only for want of memory. */
bool flp_surveyor_take(struct flp_surveyor *surveyor, const struct flp_event *events, size_t count);
bool flp_surveyor_finish(struct flp_surveyor *surveyor);

/* Tells of an item whose arrival has been taken. */
void flp_surveyor_consider(struct flp_surveyor *surveyor, const struct flp_journey *journey);

void flp_surveyor_free(struct flp_surveyor *surveyor);
void flp_survey_free(struct flp_survey *survey);

#endif
