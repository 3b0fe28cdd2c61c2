/* Answers requests from a snapshot. A page is written once for each snapshot, however many ask. */
#ifndef FLP_LIVE_HTTP_SITE_H
#define FLP_LIVE_HTTP_SITE_H

#include "live/pages.h"

#include <microhttpd.h>

#define FLP_SITE_PAGES 6

/* A zeroed one has no snapshot. */
struct flp_site {
    const struct flp_snapshot *snapshot;
    int64_t opened; /* when it got its first */
    struct flp_host host;
    struct MHD_Response *written[FLP_SITE_PAGES];
};

/* Takes over the caller's hold on the snapshot. NULL frees all that the site has. */
void flp_site_show(struct flp_site *site, const struct flp_snapshot *snapshot);

enum MHD_Result flp_site_answer(struct flp_site *site, struct MHD_Connection *connection,
                                const char *method, const char *path);

#endif
