/* Output files that appear whole and together, or not at all. */
#ifndef FLP_CLI_COMMON_OUTPUT_H
#define FLP_CLI_COMMON_OUTPUT_H

#include "cli/common/options.h"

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

/* The same for bytes that would garble a terminal, which it refuses. */
enum flp_status cli_output_open_binary(struct cli_output *output, const char *path,
                                       struct flp_error *err);

enum flp_status cli_output_close(struct cli_output *output, struct flp_error *err);

/* The temporary name of the file that is open, for a library that writes by name. NULL for a pipe
 * or a device. */
const char *cli_output_draft_path(const struct cli_output *output);

/* Closes the last file, and gives all their names. Do it last, even after printing what was
 * written: whoever sees a failure takes it that no file has changed, and may run the command again.
 */
enum flp_status cli_output_commit(struct cli_output *output, struct flp_error *err);

/* Commits, unless `exit_code` is CLI_FAILED. Returns that code, or CLI_FAILED once it has said why.
 */
int cli_output_commit_unless_failed(struct cli_output *output, int exit_code);

/* Removes what was not committed, and frees the rest. */
void cli_output_discard(struct cli_output *output);

/* Removes every draft, for a program that is about to end. */
void cli_output_abandon(void);

/* A file with no name, on the disk that `path` will be on if it can. NULL, with errno, if none. */
FILE *cli_output_scratch(const char *path);

/* Whether writing to `path` would replace one of these. */
bool cli_output_is_among(const char *path, const struct cli_words *files);

/* Says so, and gives the exit code. */
#define cli_fail_for_overwriting(path) cli_fail("%s is also an input; give -o another name", path)

#endif
