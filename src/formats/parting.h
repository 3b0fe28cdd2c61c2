/* Sorts the files of one job by rank, so that each rank can be read apart. */
#ifndef FLP_FORMATS_PARTING_H
#define FLP_FORMATS_PARTING_H

#include "formats/folder.h"

#define FLP_NO_RANK UINT32_MAX

struct flp_job_part {
    FLP_ARRAY(size_t) files; /* indices, rising */
    uint32_t rank;           /* FLP_NO_RANK for a legend, which is a part by itself */
    size_t first_annex;      /* an index, if it has any */
};

/* A zeroed one is empty. They are in the order of their first main files. */
struct flp_job_parts {
    struct flp_job_part *at;
    size_t count, capacity;
};

/* False, also for want of memory, unless the files are several ranks in one format with a joiner,
 * and the place of each tells its rank. Free the parts either way. */
bool flp_part_by_rank(struct flp_job_parts *out, const struct flp_found_trace *files, size_t count);

void flp_job_parts_free(struct flp_job_parts *parts);

#endif
