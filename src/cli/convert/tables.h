/* `convert --to csv` and `--to sqlite`. Unlike an exporter, these take many runs. */
#ifndef FLP_CLI_CONVERT_TABLES_H
#define FLP_CLI_CONVERT_TABLES_H

#include "cli/input/tables.h"

struct cli_table_request {
    const char *names; /* separated by commas; NULL for all */
    bool separate;
};

/* A NULL name ends the list. */
extern const struct cli_table_format {
    const char *name;
    const char *file_names; /* a pattern that selects it without --to */
    const char *purpose;
    int (*write)(struct cli_tables tables, struct cli_traces *traces, const char *output);
} cli_table_formats[];

/* `to` may be NULL. NULL if they mean another format. */
const struct cli_table_format *cli_table_format_for(const char *to, const char *output);

/* Returns the exit code. */
int cli_convert_to_tables(const struct cli_table_format *format, struct cli_traces *traces,
                          const struct cli_table_request *request, const char *output);

#endif
