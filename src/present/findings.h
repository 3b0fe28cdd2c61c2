/* What `check` found and what `convert --repair` mended, as text and as JSON. */
#ifndef FLP_PRESENT_FINDINGS_H
#define FLP_PRESENT_FINDINGS_H

#include "analysis/check/check.h"
#include "present/text/page.h"
#include "present/view.h"

void flp_check_print(struct flp_page *page, const struct flp_findings *findings,
                     const struct flp_check_scope *scope, const struct flp_view *view);

void flp_check_write_json(FILE *out, const struct flp_findings *findings,
                          const struct flp_check_scope *scope, const struct flp_view *view);

/* `left` is what a check of the mended trace found. */
void flp_repair_print(struct flp_page *page, const struct flp_findings *mended,
                      const struct flp_findings *left);

#endif
