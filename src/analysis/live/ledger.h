/* The rows of live figures, with what outlasts a window: their totals and their history. */
#ifndef FLP_ANALYSIS_LIVE_LEDGER_H
#define FLP_ANALYSIS_LIVE_LEDGER_H

#include "analysis/live/period.h"
#include "analysis/live/reading.h"

/* Beyond this, those that have been silent longest are forgotten early. */
#define FLP_MAX_SILENT_ROWS 16384

struct flp_ledger_row {
    struct flp_topic topic;
    int64_t first, last; /* its earliest and latest item */
    int64_t active;      /* the end of the latest step that had news of it */
    int64_t depth;       /* of a stream */
    struct flp_totals totals;
    struct flp_history history;
};

/* Empty when all but the first two are zero. */
struct flp_ledger {
    const struct flp_catalog *catalog;
    struct flp_places *places;
    FLP_KEYED(struct flp_ledger_row) rows;
};

/* How long a row may be silent and stay. */
struct flp_patience {
    int64_t window_ns; /* whatever else */
    int64_t ended_ns;  /* once its process has gone */
    int64_t silent_ns;
};

/* These two fail only for want of memory. */
bool flp_ledger_enter(struct flp_ledger *ledger, const struct flp_period *step);
bool flp_ledger_forget(struct flp_ledger *ledger, int64_t now, const struct flp_patience *patience);

void flp_ledger_read(const struct flp_ledger *ledger, const struct flp_ledger_row *row,
                     const struct flp_period *window, struct flp_reading *out);

void flp_ledger_free(struct flp_ledger *ledger);

#endif
