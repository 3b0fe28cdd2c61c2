/* Compares runs, which it is given one at a time. Its memory follows the number of names, and not
 * that of runs.
 *
 * It takes each run's figures down as samples, `conclude` compares those, and `gate` applies rules.
 * The noise within one run comes from `jitter`. */
#ifndef FLP_ANALYSIS_DIFF_DIFFER_H
#define FLP_ANALYSIS_DIFF_DIFFER_H

#include "analysis/diff/sample.h"
#include "base/keyed.h"
#include "model/catalog.h"
#include "model/provenance.h"

struct flp_cause_samples {
    uint32_t stage, kind;
    double ns[FLP_SIDES]; /* the runs' means, weighted and summed */
};

/* What the runs so far have said of one facet. */
struct flp_evidence {
    struct flp_facet facet;
    struct flp_sample items[FLP_SIDES];
    struct flp_sample figures[FLP_DIFF_MEASURES][FLP_SIDES];
    FLP_KEYED(struct flp_cause_samples) causes;
    double explained[FLP_SIDES]; /* the weight of the runs that gave causes */
    size_t silent_runs[FLP_SIDES];
};

/* Empty when all but the catalog is zero. */
struct flp_differ {
    struct flp_catalog *catalog; /* gets the names of all runs */
    FLP_KEYED(struct flp_evidence) evidence;
    FLP_KEYED(struct flp_diff_key) metadata;
    struct flp_diff_side sides[FLP_SIDES];
    struct flp_pairs first_metadata;
    const char *clash;
};

/* The digest's ids are those of `catalog`. */
enum flp_status flp_differ_add(struct flp_differ *differ, enum flp_side side,
                               const struct flp_run *run, const struct flp_catalog *catalog,
                               const struct flp_digest *digest, bool is_damaged,
                               struct flp_error *err);

/* Call it once, after at least one run of each side. Free the result even after a failure. */
enum flp_status flp_differ_finish(struct flp_differ *differ, struct flp_diff *out,
                                  struct flp_error *err);

/* Whether the rule bears on any figure of either side. One that does not is a mistake. */
bool flp_differ_knows(const struct flp_differ *differ, const struct flp_diff_rule *rule);

/* Whether the old side has any of those figures. */
bool flp_differ_has_baseline(const struct flp_differ *differ, const struct flp_diff_rule *rule);

/* Holds a finished diff against rules, which must outlive it. */
enum flp_status flp_differ_check(const struct flp_differ *differ, const struct flp_diff_rule *rules,
                                 size_t count, struct flp_diff *diff, struct flp_error *err);

void flp_differ_free(struct flp_differ *differ);

#endif
