/* `flowprof summary`, for `record` to end with. */
#ifndef FLP_CLI_SUMMARY_H
#define FLP_CLI_SUMMARY_H

#include "cli/common/options.h"

/* Returns an exit code. */
int cli_summarize_files(const struct cli_words *paths, FILE *out);

#endif
