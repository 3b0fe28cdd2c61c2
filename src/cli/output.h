/* An output file that appears whole or not at all. */
#ifndef FLP_CLI_OUTPUT_H
#define FLP_CLI_OUTPUT_H

#include "base/error.h"

#include <stdio.h>

struct cli_output {
    FILE *stream;
    const char *path;  /* for messages */
    char *destination; /* with `temporary`, NULL if the stream is a pipe or a device */
    char *temporary;
};

/* "-" is standard output. Discard it after any failure. Only one may be open at a time. */
enum flp_status cli_output_open(struct cli_output *output, const char *path, struct flp_error *err);

enum flp_status cli_output_commit(struct cli_output *output, struct flp_error *err);

/* Removes what was not committed, and frees the rest. */
void cli_output_discard(struct cli_output *output);

#endif
