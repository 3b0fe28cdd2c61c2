/* Output files that appear whole and together, or not at all. */
#ifndef FLP_CLI_OUTPUT_H
#define FLP_CLI_OUTPUT_H

#include "cli/options.h"

#include <stdio.h>

/* A zeroed one has no file yet. Only one may be in use at a time. Discard it after any failure. */
struct cli_output {
    FILE *stream;             /* of the file that is open */
    const char *path;         /* of that file, for messages */
    bool is_draft;            /* and not a pipe or a device, which is written in place */
    struct cli_draft *drafts; /* files under a temporary name, the latest first */
};

/* "-" is standard output. Close each file before opening another. */
enum flp_status cli_output_open(struct cli_output *output, const char *path, struct flp_error *err);
enum flp_status cli_output_close(struct cli_output *output, struct flp_error *err);

/* Closes the last file, and gives all their names. */
enum flp_status cli_output_commit(struct cli_output *output, struct flp_error *err);

/* Removes what was not committed, and frees the rest. */
void cli_output_discard(struct cli_output *output);

/* Whether writing to `path` would replace one of these. */
bool cli_output_is_among(const char *path, const struct cli_words *files);

#endif
