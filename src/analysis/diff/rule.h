/* A limit on a change, as in "p99(cam2)>+10%". */
#ifndef FLP_ANALYSIS_DIFF_RULE_H
#define FLP_ANALYSIS_DIFF_RULE_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

enum flp_diff_measure {
    FLP_DIFF_FPS,
    FLP_DIFF_P50,
    FLP_DIFF_P99,
    FLP_DIFF_MEAN,
    FLP_DIFF_DROPS, /* as a share of the items born */
    FLP_DIFF_DURATION,
    FLP_DIFF_STEP, /* the mean time of a job's steps */
    FLP_DIFF_MEASURES
};

/* What a rule's name stands for. */
enum flp_rule_scope { FLP_SCOPE_ANY, FLP_SCOPE_SOURCE, FLP_SCOPE_SINK, FLP_SCOPE_STAGE };

enum flp_rule_unit {
    FLP_RULE_RELATIVE, /* a share of the old figure */
    FLP_RULE_ABSOLUTE, /* in the figure's own unit */
    FLP_RULE_ITEMS,    /* drops in a run */
};

struct flp_diff_rule {
    const char *text; /* as it was given */
    enum flp_diff_measure measure;
    enum flp_rule_scope scope;
    char name[1024]; /* or a pattern; empty for every path, or for the whole run */
    bool is_above;   /* it trips on a change above the limit, and otherwise on one below */
    double limit;
    enum flp_rule_unit unit;
};

/* As a rule spells it. */
const char *flp_diff_measure_name(enum flp_diff_measure measure);

/* `text` must outlive the rule. */
enum flp_status flp_diff_rule_parse(struct flp_diff_rule *rule, const char *text,
                                    struct flp_error *err);

#endif
