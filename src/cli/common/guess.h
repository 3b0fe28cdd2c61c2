/* "Did you mean ...?" */
#ifndef FLP_CLI_COMMON_GUESS_H
#define FLP_CLI_COMMON_GUESS_H

#include <stddef.h>

/* Keeps the candidate that is nearest to a misspelt word, if any is near. */
struct cli_guess {
    const char *typed, *best;
    size_t distance;
    char text[256];
    char formats[200]; /* "; the formats are a, b" */
};

void cli_guess_offer(struct cli_guess *guess, const char *candidate);

/* The same, and lists it among `formats`. */
void cli_guess_offer_format(struct cli_guess *guess, const char *name);

/* "; did you mean `x`?" with `prefix` before the x, or else `otherwise`. */
const char *cli_guess_text(struct cli_guess *guess, const char *prefix, const char *otherwise);

#endif
