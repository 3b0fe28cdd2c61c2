/* What the commands share: exit codes, complaints and the list of commands. */
#ifndef FLP_CLI_CLI_H
#define FLP_CLI_CLI_H

#include "base/error.h"
#include "present/page.h"

enum cli_exit {
    CLI_DONE = 0,
    CLI_FAULT = 1,   /* a check found one */
    CLI_FAILED = 2,  /* wrong usage, unreadable input or failed output */
    CLI_DAMAGED = 3, /* the result covers what could be read */
};

/* The flags that commands which read traces have in common, by purpose. */
enum cli_common_flags {
    CLI_REPORT_FLAGS = 1,  /* --json, --all */
    CLI_NAME_FLAGS = 2,    /* --stage, --source */
    CLI_STRETCH_FLAGS = 4, /* --from, --to-time */
};

struct cli_command {
    const char *name;
    const char *arguments; /* for the usage line */
    const char *purpose;
    int (*run)(const struct cli_command *self, char **argv); /* argv follows the command's name */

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
extern const struct cli_command cli_ranks;
extern const struct cli_command cli_resources;
extern const struct cli_command cli_check;
extern const struct cli_command cli_convert;

/* One line on stderr, safe whatever the arguments hold. */
void cli_warn(const char *format, ...) FLP_PRINTF(1, 2);
#define cli_fail(...) (cli_warn(__VA_ARGS__), CLI_FAILED)

/* Flushes the page. Returns `exit_code`, or CLI_FAILED if the output is not whole. */
int cli_finish_page(const struct flp_page *page, int exit_code);

/* Keeps the candidate that is nearest to a misspelt word, if any is near. */
struct cli_guess {
    const char *typed, *best;
    size_t distance;
    char text[256];
};

void cli_guess_offer(struct cli_guess *guess, const char *candidate);

/* "; did you mean `x`?" with `prefix` before the x, or else `otherwise`. */
const char *cli_guess_text(struct cli_guess *guess, const char *prefix, const char *otherwise);

#endif
