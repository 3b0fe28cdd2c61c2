/* A writer for timeline viewers, less the spelling: it turns events into marks on lanes, tied by
 * flows, in memory that does not grow with the length of the trace. */
#ifndef FLP_FORMATS_TIMELINE_TIMELINE_H
#define FLP_FORMATS_TIMELINE_TIMELINE_H

#include "formats/format.h"
#include "formats/timeline/marks.h"

/* Embed it as the first member. The functions fail only for want of memory. */
struct flp_timeline_format {
    /* Comes first. No mark is earlier than `origin`. */
    bool (*start)(struct flp_timeline_format *self, int64_t origin);
    /* Comes before the lane's first mark, and again if it is renamed. A name may be empty. */
    bool (*lane)(struct flp_timeline_format *self, const struct flp_timeline_lane *lane,
                 const char *name, const char *process);
    bool (*mark)(struct flp_timeline_format *self, const struct flp_mark *mark);
    bool (*finish)(struct flp_timeline_format *self);
    void (*free)(struct flp_timeline_format *self);
};

/* Takes over the format, even if it gives NULL for want of memory. */
struct flp_writer *flp_timeline_open(const struct flp_export *export,
                                     struct flp_timeline_format *format);

#endif
