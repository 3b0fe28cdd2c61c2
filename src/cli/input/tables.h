/* Traces on their way into tables, for `sql` and `convert`. */
#ifndef FLP_CLI_INPUT_TABLES_H
#define FLP_CLI_INPUT_TABLES_H

#include "cli/input/traces.h"
#include "present/tables/schema.h"

/* clang-format off */
#define CLI_SEPARATE_OPTION(target) \
    { "separate", 0, CLI_SWITCH, target, NULL, "take each file as a run, and a folder as the runs in it" }
/* clang-format on */

struct cli_tables {
    flp_table_set wanted;
    bool separate; /* otherwise plain files are the parts of one run, unless some are picked */
    bool tells_caveats;
    const char *beside; /* rows wait on the disk that this path is on; NULL for that of $TMPDIR */
    struct flp_row_sink *sink;
};

/* Returns CLI_GO_ON, or an exit code once it has said why. Damage is noted in the traces' view. */
int cli_tables_fill(const struct cli_tables *tables, struct cli_traces *traces);

#endif
