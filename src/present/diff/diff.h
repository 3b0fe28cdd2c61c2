/* A diff as text, Markdown and JSON. The view's catalog is the one that the differ was given. */
#ifndef FLP_PRESENT_DIFF_DIFF_H
#define FLP_PRESENT_DIFF_DIFF_H

#include "analysis/diff/diff.h"
#include "base/units.h"
#include "present/caveats.h"

void flp_diff_print(struct flp_page *page, const struct flp_diff *diff,
                    const struct flp_view *view);
void flp_diff_write_json(FILE *out, const struct flp_diff *diff, const struct flp_view *view);

/* Parts of the above. */
void flp_diff_say_verdict(struct flp_page *page, const struct flp_diff *diff,
                          const struct flp_view *view);
void flp_diff_say_checks(struct flp_page *page, const struct flp_diff *diff,
                         const struct flp_view *view);
void flp_diff_print_flow(struct flp_page *page, const struct flp_diff *diff,
                         const struct flp_view *view);
void flp_diff_print_stages(struct flp_page *page, const struct flp_diff *diff,
                           const struct flp_view *view);
void flp_diff_print_metadata(struct flp_page *page, const struct flp_diff *diff,
                             const struct flp_view *view);
void flp_diff_say_trust(struct flp_page *page, const struct flp_diff *diff,
                        const struct flp_view *view);
void flp_caveats_of_diff(struct flp_caveats *caveats, const struct flp_diff *diff,
                         const struct flp_view *view);

/* Returned by value, like struct flp_shown. */
struct flp_shown_bounds {
    char text[96];
};

struct flp_shown flp_show_measure(enum flp_diff_measure measure, double value); /* "20.1 ms" */
struct flp_shown flp_show_step(enum flp_diff_measure measure, double change);   /* "+2.00 ms" */

/* Drops change by percentage points, and the rest by a share of what they were. */
struct flp_shown flp_show_shift(enum flp_diff_measure measure, const struct flp_shift *shift);
struct flp_shown_bounds flp_show_bounds(enum flp_diff_measure measure,
                                        const struct flp_shift *shift);

/* NULL for FLP_SHIFT_NONE. */
const char *flp_shift_verdict_name(enum flp_shift_verdict verdict);
const char *flp_check_outcome_name(enum flp_check_outcome outcome);

static inline const char *flp_side_name(int side)
{
    return side == FLP_OLD ? "old" : "new";
}

/* Whether --stage and --source leave it in. */
bool flp_view_shows_facet(const struct flp_view *view, struct flp_facet facet);

#endif
