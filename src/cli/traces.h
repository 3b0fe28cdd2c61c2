/* The input of a command that reads traces: its files, and the flags that mean the same on all. */
#ifndef FLP_CLI_TRACES_H
#define FLP_CLI_TRACES_H

#include "cli/options.h"
#include "model/consumer.h"
#include "model/findings.h"
#include "present/view.h"

struct cli_traces {
    struct cli_words paths, stages, sources;
    const char *format;
    int64_t from, to;
    bool json;
    struct flp_consumer *for_executions; /* if set, gets an execution trace instead, and whole */
    struct flp_findings *damage; /* if set, gets the complaints about damage in place of stderr */
    bool compressed;             /* some file was */
    struct flp_catalog catalog;
    struct flp_view view; /* ready once the traces have been read */
};

/* These return CLI_GO_ON, or an exit code once they have said why. Free the traces either way. */
int cli_traces_init(struct cli_traces *traces);

/* Parses the common flags beside a command's own, which may be NULL. */
int cli_traces_parse(struct cli_traces *traces, const struct cli_command *command,
                     const struct cli_option *own_options, char **argv);

/* Reads the files as parts of one run. Damage is warned of and noted in the view. */
int cli_traces_read(struct cli_traces *traces, struct flp_consumer *consumer);

/* Complains, with a suggestion, unless the traces that were read have such a source. */
int cli_traces_check_source(const struct cli_traces *traces, const char *name);

/* Flushes a command's output and gives its exit code. */
int cli_traces_finish(const struct cli_traces *traces, const struct flp_page *page);

void cli_traces_free(struct cli_traces *traces);

/* All of a command that has no flags of its own: parses, lets it answer, and frees. */
int cli_traces_run(const struct cli_command *command, char **argv,
                   int (*answer)(struct cli_traces *traces));

#endif
