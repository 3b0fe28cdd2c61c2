/* What the HTTP endpoints say. Each writer fails only for want of memory, and its caller checks the
 * stream. docs/live.md describes the pages. */
#ifndef FLP_LIVE_PAGES_H
#define FLP_LIVE_PAGES_H

#include "analysis/live/snapshot.h"
#include "base/json_writer.h"
#include "live/cameras.h"
#include "live/host.h"

/* The query of /api/v1/model/status. Each is NULL if it was not given. */
struct flp_status_filter {
    const char *model, *version, *stream, *source_id;
};

struct flp_page_input {
    const struct flp_snapshot *snapshot;
    const struct flp_host *host;
    struct flp_status_filter filter;
};

bool flp_write_dashboard(FILE *out, const struct flp_page_input *input);
bool flp_write_prometheus(FILE *out, const struct flp_page_input *input);
bool flp_write_metrics(FILE *out, const struct flp_page_input *input);
bool flp_write_model_status(FILE *out, const struct flp_page_input *input);

/* DeepStream's own figures: as its Prometheus gauges, and as members of a JSON object. */
bool flp_write_deepstream_gauges(FILE *out, const struct flp_page_input *input);
void flp_write_metrics_info(struct flp_json *json, const struct flp_page_input *input,
                            const struct flp_cameras *cameras);

#endif
