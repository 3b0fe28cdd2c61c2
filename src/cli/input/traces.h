/* The input of a command that reads traces: its files, and the flags that mean the same on all. */
#ifndef FLP_CLI_INPUT_TRACES_H
#define FLP_CLI_INPUT_TRACES_H

#include "cli/input/runs.h"
#include "model/consumer.h"
#include "model/findings.h"
#include "present/view.h"

struct cli_traces {
    struct cli_words paths, stages, sources;
    const char *format;
    int64_t from, to;
    bool json;
    struct cli_selection selection;
    /* If set, separate runs are welcome: the consumer then gets nothing, `view.runs` is set, and
     * their sum is the catalog's digest. */
    const struct flp_digest_request *digests;
    struct flp_provenance *provenance;   /* if set, gets those runs */
    struct flp_consumer *for_executions; /* if set, gets an execution trace instead, and whole */
    bool shares_executions;              /* the consumer still gets its stretch of that trace */
    struct flp_findings *damage; /* if set, gets the complaints about damage in place of stderr */
    bool compressed;             /* some file was */
    struct flp_catalog catalog;
    struct flp_view view; /* ready once the traces have been read */
};

/* These return CLI_GO_ON, or an exit code once they have said why. Free the traces either way. */
int cli_traces_init(struct cli_traces *traces);

/* Initialises them, and parses the common flags beside a command's own, which may be NULL. */
int cli_traces_parse(struct cli_traces *traces, const struct cli_command *command,
                     const struct cli_option *own_options, char **argv);

static inline struct cli_reading cli_traces_reading(const struct cli_traces *traces)
{
    return (struct cli_reading){ traces->format, traces->from, traces->to };
}

/* Reads each file as a run of its own, and each folder as the runs in it. */
int cli_traces_read_runs(const struct cli_traces *traces, struct cli_runs *runs);

/* Reads the files as parts of one run. Damage is warned of and noted in the view. */
int cli_traces_read(struct cli_traces *traces, struct flp_consumer *consumer);

/* The last step of that, for a command that fills the catalog in its own way. */
int cli_traces_make_view(struct cli_traces *traces);

/* Complains, with a suggestion, unless the traces that were read have such a source. */
int cli_traces_check_source(const struct cli_traces *traces, const char *name);

/* That of a command which has done its work. */
static inline int cli_traces_exit_code(const struct cli_traces *traces)
{
    return traces->view.damaged ? CLI_DAMAGED : CLI_DONE;
}

/* Flushes a command's output, and gives that code or CLI_FAILED. */
int cli_traces_finish(const struct cli_traces *traces, const struct flp_page *page);

void cli_traces_free(struct cli_traces *traces);

/* All of a command that has no flags of its own: parses, lets it answer, and frees. */
int cli_traces_run(const struct cli_command *command, char **argv,
                   int (*answer)(struct cli_traces *traces));

#endif
