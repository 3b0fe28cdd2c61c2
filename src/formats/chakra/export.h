/* Nodes for a trace that did not come from Chakra. Each returns NULL for want of memory. */
#ifndef FLP_FORMATS_CHAKRA_EXPORT_H
#define FLP_FORMATS_CHAKRA_EXPORT_H

#include "formats/chakra/output.h"

/* Of an execution trace: its operators and kernels. */
struct et_maker *flp_et_export_job_new(const struct flp_catalog *catalog);

/* Of any other: its spans, joined by the ways of their items. */
struct et_maker *flp_et_export_pipeline_new(const struct flp_catalog *catalog);

#endif
