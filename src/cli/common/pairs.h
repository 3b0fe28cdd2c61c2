/* Metadata as users type it. */
#ifndef FLP_CLI_COMMON_PAIRS_H
#define FLP_CLI_COMMON_PAIRS_H

#include "cli/common/options.h"
#include "model/pairs.h"

/* Enters each KEY=VALUE, with passwords masked. Returns CLI_GO_ON, or an exit code once it has said
 * what is wrong with one; `what` is the flag or the command that took them. */
int cli_pairs_parse(struct flp_pairs *out, const struct cli_words *words, const char *what);

#endif
