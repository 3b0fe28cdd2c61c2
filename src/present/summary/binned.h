/* The parts of a summary that only an input with histograms of its own, or with calls of unknown
 * length, has. */
#ifndef FLP_PRESENT_SUMMARY_BINNED_H
#define FLP_PRESENT_SUMMARY_BINNED_H

#include "analysis/summary/summary.h"
#include "base/json_writer.h"
#include "present/text/page.h"
#include "present/view.h"

/* The opening sentence for an input that has histograms and no events. False for any other. */
bool flp_histogram_verdict_print(struct flp_page *page, const struct flp_summary *summary,
                                 const struct flp_view *view);

void flp_untimed_calls_print(struct flp_page *page, const struct flp_summary *summary);

void flp_latencies_print(struct flp_page *page, const struct flp_summary *summary,
                         const struct flp_view *view);
void flp_latencies_write_json(struct flp_json *json, const struct flp_summary *summary,
                              const struct flp_view *view);

#endif
