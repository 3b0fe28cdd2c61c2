/* What the commands share: exit codes, complaints and the list of commands. */
#ifndef FLP_CLI_COMMON_CLI_H
#define FLP_CLI_COMMON_CLI_H

#include "base/bytes.h"
#include "base/error.h"
#include "present/text/page.h"

enum cli_exit {
    CLI_GO_ON = -1, /* no exit code: a step went well, and the command has more */
    CLI_DONE = 0,
    CLI_FAULT = 1,   /* a check found one */
    CLI_FAILED = 2,  /* wrong usage, unreadable input or failed output */
    CLI_DAMAGED = 3, /* the result covers what could be read */
};

/* The flags that commands which read traces have in common, by purpose. */
enum cli_common_flags {
    CLI_JSON_FLAG = 1,     /* --json */
    CLI_NAME_FLAGS = 2,    /* --stage, --source */
    CLI_STRETCH_FLAGS = 4, /* --from, --to-time */
    CLI_ROWS_FLAG = 8,     /* --all */
    CLI_REPORT_FLAGS = CLI_JSON_FLAG | CLI_ROWS_FLAG,
};

struct cli_command {
    const char *name;
    const char *arguments; /* for the usage line */
    const char *purpose;
    int (*run)(const struct cli_command *self, char **argv); /* argv follows the command's name */

    bool counts_its_files;         /* so that the lack of any is left for it to judge */
    unsigned lacks;                /* enum cli_common_flags */
    const char *why_it_lacks;      /* completes "ranks takes no --stage, as" */
    void (*print_more_help)(void); /* may be NULL */
};

extern const struct cli_command cli_record;
extern const struct cli_command cli_top;
extern const struct cli_command cli_serve;
extern const struct cli_command cli_summary;
extern const struct cli_command cli_why;
extern const struct cli_command cli_whatif;
extern const struct cli_command cli_diff;
extern const struct cli_command cli_ranks;
extern const struct cli_command cli_resources;
extern const struct cli_command cli_check;
extern const struct cli_command cli_convert;
extern const struct cli_command cli_sql;
extern const struct cli_command cli_report;
extern const struct cli_command cli_merge;
extern const struct cli_command cli_info;
extern const struct cli_command cli_tag;

/* One line on stderr, safe whatever the arguments hold. */
void cli_warn(const char *format, ...) FLP_PRINTF(1, 2);
#define cli_fail(...) (cli_warn(__VA_ARGS__), CLI_FAILED)
#define cli_fail_memory() cli_fail("out of memory")

/* Each returns CLI_GO_ON, or CLI_FAILED once it has said why. */
static inline int cli_require(enum flp_status status, const struct flp_error *err)
{
    return status == FLP_OK ? CLI_GO_ON : cli_fail("%s", err->message);
}

static inline int cli_require_memory(bool has_memory)
{
    return has_memory ? CLI_GO_ON : cli_fail_memory();
}

/* This thread's lines go to the buffer until it passes NULL, so that they can be voiced in order.
 */
void cli_hold_complaints(struct flp_buffer *complaints);

/* False, once it has said so, if there was no memory to hold them. */
bool cli_voice_complaints(const struct flp_buffer *complaints);

/* Flushes the page. Returns `exit_code`, or CLI_FAILED if the output is not whole. */
int cli_finish_page(const struct flp_page *page, int exit_code);

#endif
