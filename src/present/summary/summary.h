/* A summary as text and as JSON. */
#ifndef FLP_PRESENT_SUMMARY_SUMMARY_H
#define FLP_PRESENT_SUMMARY_SUMMARY_H

#include "analysis/summary/summary.h"
#include "base/json_writer.h"
#include "present/text/table.h"
#include "present/view.h"

void flp_summary_print(struct flp_page *page, const struct flp_summary *summary,
                       const struct flp_view *view);

void flp_summary_write_json(FILE *out, const struct flp_summary *summary,
                            const struct flp_view *view);

/* Adds a cell with a picture to each stage's row. Embed it as the first member. */
struct flp_stage_artist {
    void (*draw)(const struct flp_stage_artist *self, struct flp_table *table,
                 const struct flp_stage_row *row);
    size_t most_rows;
};

/* Parts of the above that other commands show too. `artist` may be NULL. */
void flp_stages_print(struct flp_page *page, const struct flp_summary *summary,
                      const struct flp_view *view, const struct flp_stage_artist *artist);
void flp_paths_print(struct flp_page *page, const struct flp_summary *summary,
                     const struct flp_view *view);
void flp_sources_print(struct flp_page *page, const struct flp_summary *summary,
                       const struct flp_view *view);
void flp_threads_print(struct flp_page *page, const struct flp_summary *summary,
                       const struct flp_view *view);
void flp_counters_print(struct flp_page *page, const struct flp_summary *summary,
                        const struct flp_view *view);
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
/* Where spans may include waiting, no time blocked or paced does not mean that there was none. */
static inline bool flp_view_knows_use(const struct flp_view *view, const struct flp_thread_row *row,
                                      int use)
{
    return row->ns[use] || (use != FLP_USE_BLOCKED && use != FLP_USE_PACED) ||
           !flp_catalog_is_profile(view->catalog);
}

void flp_health_write_json(struct flp_json *json, const struct flp_health *health);
void flp_drops_write_json(struct flp_json *json, const struct flp_drop_row *drops, size_t count,
                          const struct flp_view *view);

#endif
