/* The output of a format that has a file per rank: a set of files whose names share a prefix. */
#ifndef FLP_CLI_CONVERT_PARTS_H
#define FLP_CLI_CONVERT_PARTS_H

#include "cli/common/output.h"
#include "formats/format.h"

/* Set `base.gzip`, `endings` and `inputs`, and zero the rest. */
struct cli_parts {
    struct flp_file_set base;
    const char *endings;            /* the exporter's */
    const struct cli_words *inputs; /* which no part may replace */
    struct cli_output output;
    char *prefix;
    bool was_shortened; /* the user gave the name of a file, and not a prefix */
    FLP_ARRAY(char *) paths;
};

/* Returns CLI_GO_ON, or an exit code once it has said why. Free the parts either way. */
int cli_parts_begin(struct cli_parts *parts, const char *name);

/* Once all are written: warns of anything about the names that could mislead. Fails only for want
 * of memory. */
bool cli_parts_report(struct cli_parts *parts);

void cli_parts_free(struct cli_parts *parts);

#endif
