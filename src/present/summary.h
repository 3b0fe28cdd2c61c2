/* A summary as text and as JSON. */
#ifndef FLP_PRESENT_SUMMARY_H
#define FLP_PRESENT_SUMMARY_H

#include "analysis/summary.h"
#include "base/json_writer.h"
#include "present/page.h"
#include "present/view.h"

void flp_summary_print(struct flp_page *page, const struct flp_summary *summary,
                       const struct flp_view *view);

void flp_summary_write_json(FILE *out, const struct flp_summary *summary,
                            const struct flp_view *view);

/* Parts of the above that other commands show too. */
void flp_verdict_print(struct flp_page *page, const struct flp_summary *summary,
                       const struct flp_view *view);
void flp_stall_print(struct flp_page *page, const struct flp_summary *summary,
                     const struct flp_view *view);
void flp_health_print(struct flp_page *page, const struct flp_summary *summary,
                      const struct flp_view *view);
void flp_drops_print(struct flp_page *page, const struct flp_summary *summary,
                     const struct flp_view *view);
void flp_verdict_write_json(struct flp_json *json, const struct flp_verdict *verdict,
                            const struct flp_view *view);
void flp_health_write_json(struct flp_json *json, const struct flp_health *health,
                           const struct flp_view *view);
void flp_drops_write_json(struct flp_json *json, const struct flp_drop_row *drops, size_t count,
                          const struct flp_view *view);

#endif
