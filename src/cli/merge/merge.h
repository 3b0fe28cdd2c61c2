/* What `flowprof merge` was asked for. */
#ifndef FLP_CLI_MERGE_MERGE_H
#define FLP_CLI_MERGE_MERGE_H

#include "cli/input/runs.h"

struct cli_merge {
    FLP_ARRAY(struct cli_input) inputs;
    const char *output;
    struct flp_pairs metadata; /* for the output */
    struct cli_selection selection;
    const char *group_by; /* a key, or NULL */
    bool summary_only, only_lists;
    const char *run_name; /* if set, the inputs are the parts of one run */
    const char *format;   /* of traces, or NULL */
    const char *tool;     /* for LLVM profiles, or NULL */
};

/* Where --group-by puts the runs with a value, or with none if that is NULL: "fleet.2.1.flowprof"
 * for "fleet.flowprof" and "2.1". The caller frees it. NULL for want of memory. */
char *cli_merge_group_path(const char *output, const char *value);

/* By its name or, for a regular file, its content. */
bool cli_is_llvm_profile(const char *path);

/* Each returns an exit code. */
int cli_merge_traces(const struct cli_merge *request);
int cli_merge_list(const struct cli_merge *request);
int cli_merge_llvm(const struct cli_merge *request);

#endif
