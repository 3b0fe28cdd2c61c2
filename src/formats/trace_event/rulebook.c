/* What the reader had to leave out, which it counted in the metadata. */
#include "formats/trace_event/reader.h"

#include <stdlib.h>

#define STRAY_ASYNC_ENDS_KEY "trace_event.stray_async_ends"

static const struct flp_rule stray_async_end = {
    .name = "stray_async_end",
    .severity = FLP_NOTE,
    .title = "`e` events with no `b`",
    .advice = "They are left out. Their spans may have begun before the trace did.",
};

static void judge(const struct flp_catalog *catalog, bool compressed, struct flp_findings *findings)
{
    (void)compressed;
    flp_findings_count(findings, &stray_async_end,
                       strtoull(flp_catalog_metadata(catalog, STRAY_ASYNC_ENDS_KEY), NULL, 10));
}

const struct flp_rulebook flp_trace_event_rulebook = { .mark = STRAY_ASYNC_ENDS_KEY,
                                                       .judge = judge };
