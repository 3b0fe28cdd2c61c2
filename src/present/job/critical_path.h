/* The critical path of a job's steps as text and as JSON. */
#ifndef FLP_PRESENT_JOB_CRITICAL_PATH_H
#define FLP_PRESENT_JOB_CRITICAL_PATH_H

#include "analysis/job/critical_path.h"
#include "present/job/world.h"

void flp_critical_path_print(struct flp_page *page, const struct flp_critical_path *path,
                             const struct flp_view *view);

void flp_critical_path_write_json(FILE *out, const struct flp_critical_path *path,
                                  const struct flp_view *view);

/* The sentences that open the text. */
void flp_critical_path_say_verdict(struct flp_page *page, const struct flp_critical_path *path);

void flp_critical_path_print_tables(struct flp_page *page, const struct flp_critical_path *path,
                                    const struct flp_view *view);

const char *flp_stint_kind_meaning(uint32_t kind);

#endif
