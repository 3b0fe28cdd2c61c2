/* A log of resources that is kept only once a trace names one of their steps, so that other traces
 * pay nothing for it. */
#ifndef FLP_ANALYSIS_REPORT_RESOURCE_WATCH_H
#define FLP_ANALYSIS_REPORT_RESOURCE_WATCH_H

#include "analysis/resources.h"

struct flp_resource_watch {
    struct flp_resource_log log;
    size_t names_seen;
    bool is_awake;
};

void flp_resource_watch_init(struct flp_resource_watch *watch, const struct flp_catalog *catalog);

enum flp_status flp_resource_watch_take(struct flp_resource_watch *watch,
                                        const struct flp_event *events, size_t count,
                                        struct flp_error *err);

/* The result points into the watch. Free it even after a failure. */
enum flp_status flp_resource_watch_finish(struct flp_resource_watch *watch,
                                          struct flp_resources *out, struct flp_error *err);

void flp_resource_watch_free(struct flp_resource_watch *watch);

#endif
