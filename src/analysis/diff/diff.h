/* What changed between two sets of runs, as plain data. Names are ids in the catalog that the
 * differ was given. What is unknown is NAN. docs/diff.md explains the statistics. */
#ifndef FLP_ANALYSIS_DIFF_DIFF_H
#define FLP_ANALYSIS_DIFF_DIFF_H

#include "analysis/diff/rule.h"
#include "model/digest.h"
#include "model/pairs.h"

#define FLP_DIFF_SAME_WITHIN 0.05

enum flp_side { FLP_OLD, FLP_NEW, FLP_SIDES };

enum flp_shift_verdict {
    FLP_SHIFT_NONE, /* a side lacks the figure */
    FLP_SHIFT_SAME, /* no change is shown, and none beyond FLP_DIFF_SAME_WITHIN is possible */
    FLP_SHIFT_CANNOT_TELL,
    FLP_SHIFT_BETTER,
    FLP_SHIFT_WORSE,
};

struct flp_interval {
    double estimate, low, high;
};

/* How one figure changed. */
struct flp_shift {
    double value[FLP_SIDES];                /* the weighted mean of the runs' figures */
    struct flp_interval absolute, relative; /* 0.2 is a fifth more; from zero, it is infinite */
    enum flp_shift_verdict verdict;
};

/* One part of the change in a path's mean latency. */
struct flp_cause_shift {
    uint32_t stage, kind;
    double mean_ns[FLP_SIDES];
    double change_ns;
    double share; /* of the sum of the path's changes; they may offset each other */
};

/* A path has a rate and three figures of latency, and a stage three of self time per call. The
 * run, a source and a place have drops. */
struct flp_diff_row {
    struct flp_facet facet;
    size_t runs[FLP_SIDES];        /* that have it; 0 on one side if it was added or is gone */
    size_t silent_runs[FLP_SIDES]; /* of those, in which a path's source stopped early */
    double items[FLP_SIDES]; /* a run's arrivals, calls, or births for drops to be a share of */
    struct flp_shift shifts[FLP_DIFF_MEASURES];
    enum flp_shift_verdict verdict;           /* the last of its shifts' in the order above */
    double impact_ns;                         /* the change in its mean, times its items */
    FLP_ARRAY(struct flp_cause_shift) causes; /* the largest change first */
};

struct flp_diff_rows {
    struct flp_diff_row *at;
    size_t count, capacity;
};

/* A few of the values that a key has on one side, in the order of the alphabet. */
struct flp_diff_values {
    char *at[4];
    size_t count;
    bool has_more;
    size_t runs; /* that have the key */
};

struct flp_diff_key {
    char *key;
    struct flp_diff_values sides[FLP_SIDES];
};

struct flp_diff_side {
    size_t runs, damaged_runs, lossy_runs;
    uint64_t weight, lost_events;
    struct flp_pairs caveats; /* the sentences that its runs came with */
};

enum flp_check_outcome {
    FLP_CHECK_PASSED,
    FLP_CHECK_CANNOT_TELL,
    FLP_CHECK_TRIPPED,
    FLP_CHECK_GONE, /* the old side has the figure and the new has not, which fails too */
};

/* A rule, applied to one row. */
struct flp_diff_check {
    const struct flp_diff_rule *rule;
    struct flp_facet facet;
    struct flp_shift shift; /* with the bounds that the rule was held against */
    enum flp_check_outcome outcome;
    bool may_be_chance; /* it lies beyond the limit, but one of so many checks may do so by luck */
};

struct flp_diff {
    struct flp_diff_side sides[FLP_SIDES];
    struct flp_diff_rows rows[FLP_FACET_KINDS]; /* certain changes first, then by impact */
    FLP_ARRAY(struct flp_diff_key) metadata;    /* that differs */
    const char *clash;                          /* see flp_features_clash(); or NULL */

    /* Over the paths and the run's drops; without paths, over the step time or else the duration,
     * and the stages. */
    enum flp_shift_verdict verdict;
    const struct flp_diff_row *headline; /* the largest change with that verdict; may be NULL */
    enum flp_diff_measure headline_measure;
    bool is_different; /* any figure is better or worse, or a path or stage is added or gone */

    FLP_ARRAY(struct flp_diff_check) checks; /* by rule */
    bool has_failed;
};

static inline bool flp_shift_is_certain(enum flp_shift_verdict verdict)
{
    return verdict >= FLP_SHIFT_BETTER;
}

static inline bool flp_check_fails(const struct flp_diff_check *check)
{
    return check->outcome >= FLP_CHECK_TRIPPED;
}

static inline bool flp_diff_row_is_one_sided(const struct flp_diff_row *row)
{
    return !row->runs[FLP_OLD] || !row->runs[FLP_NEW];
}

/* Then the intervals come from blocks of items, and noise between runs is unknown. */
static inline bool flp_diff_is_of_single_runs(const struct flp_diff *diff)
{
    return diff->sides[FLP_OLD].runs == 1 && diff->sides[FLP_NEW].runs == 1;
}

void flp_diff_key_free(struct flp_diff_key *key);
void flp_diff_free(struct flp_diff *diff);

#endif
