/* A filter that puts a trace through the rulebook of the format it came from, if that has one. */
#ifndef FLP_FORMATS_INSPECTION_H
#define FLP_FORMATS_INSPECTION_H

#include "formats/format.h"

enum flp_inspection_kind { FLP_INSPECT, FLP_MEND };

struct flp_inspection {
    struct flp_consumer consumer;
    enum flp_inspection_kind kind;
    const struct flp_catalog *catalog;
    struct flp_findings *findings;
    struct flp_consumer *next;
    struct flp_inspector *inspector; /* NULL if no rulebook looks at the events */
};

void flp_inspection_init(struct flp_inspection *inspection, enum flp_inspection_kind kind,
                         const struct flp_catalog *catalog, struct flp_findings *findings,
                         struct flp_consumer *next);

/* After the last event of FLP_INSPECT. `compressed`: some file was. */
void flp_inspection_finish(const struct flp_inspection *inspection, bool compressed);

void flp_inspection_free(struct flp_inspection *inspection);

#endif
