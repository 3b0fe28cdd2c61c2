/* The part of a summary that tells of the GPUs, made from their counters. */
#ifndef FLP_PRESENT_SUMMARY_GPUS_H
#define FLP_PRESENT_SUMMARY_GPUS_H

#include "analysis/summary/summary.h"
#include "base/json_writer.h"
#include "present/text/page.h"
#include "present/view.h"

bool flp_counter_is_of_gpu(const struct flp_counter_row *row, const struct flp_view *view);

void flp_gpus_print(struct flp_page *page, const struct flp_summary *summary,
                    const struct flp_view *view);
void flp_gpus_write_json(struct flp_json *json, const struct flp_summary *summary,
                         const struct flp_view *view);

#endif
