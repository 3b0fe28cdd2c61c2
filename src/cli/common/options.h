/* Command-line parsing. One table gives a command its flags, its --help and its suggestions. */
#ifndef FLP_CLI_COMMON_OPTIONS_H
#define FLP_CLI_COMMON_OPTIONS_H

#include "base/array.h"
#include "cli/common/cli.h"

struct cli_words {
    const char **at;
    size_t count, capacity;
};

enum cli_value_kind {
    CLI_SWITCH,   /* bool */
    CLI_TEXT,     /* const char * */
    CLI_WORDS,    /* struct cli_words: the flag may repeat */
    CLI_PAIRS,    /* the same, where KEY,VALUE becomes KEY=VALUE */
    CLI_COUNT,    /* uint64_t, above zero */
    CLI_BYTES,    /* uint64_t, from "64M" */
    CLI_DURATION, /* int64_t nanoseconds, from "33ms" */
    CLI_LACKED,   /* other commands have it; this one says why it does not */
};

struct cli_option {
    const char *name; /* NULL ends a table */
    char letter;
    enum cli_value_kind kind;
    void *target;
    const char *placeholder, *help;
};

struct cli_syntax {
    const struct cli_command *command;
    const struct cli_option *options, *more_options; /* either may be NULL */
    bool runs_a_program; /* flags after the first operand are that program's */
};

/* Returns CLI_GO_ON, or an exit code once it has printed help or a complaint. The caller frees
 * `operands->at` and any CLI_WORDS target either way. */
int cli_parse(const struct cli_syntax *syntax, char **argv, struct cli_words *operands);

/* Fails only for want of memory. */
bool cli_words_add(struct cli_words *words, const char *word);

int cli_print_version(void);

#endif
