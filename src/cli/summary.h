/* `flowprof summary`, for `record` to end with. */
#ifndef FLP_CLI_SUMMARY_H
#define FLP_CLI_SUMMARY_H

#include <stdio.h>

/* Returns an exit code. */
int cli_summarize_file(const char *path, FILE *out);

#endif
