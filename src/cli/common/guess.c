#include "cli/common/guess.h"

#include "base/text.h"

#include <stdio.h>

void cli_guess_offer(struct cli_guess *guess, const char *candidate)
{
    const size_t length = strlen(guess->typed);
    const char *part = length >= 3 ? strstr(candidate, guess->typed) : NULL;
    const size_t distance = part == candidate     ? 1
                            : part && length >= 6 ? 2
                                                  : flp_text_distance(guess->typed, candidate);
    const size_t near = length <= 2 ? 0 : length <= 3 ? 1 : FLP_MAX(length / 3, 2);
    if (distance <= near && (!guess->best || distance < guess->distance)) {
        guess->best = candidate;
        guess->distance = distance;
    }
}

void cli_guess_offer_format(struct cli_guess *guess, const char *name)
{
    const size_t length = strlen(guess->formats);
    cli_guess_offer(guess, name);
    snprintf(guess->formats + length, sizeof guess->formats - length, "%s%s",
             length ? ", " : "; the formats are ", name);
}

const char *cli_guess_text(struct cli_guess *guess, const char *prefix, const char *otherwise)
{
    if (!guess->best)
        return otherwise;
    snprintf(guess->text, sizeof guess->text, "; did you mean `%s%.200s`?", prefix, guess->best);
    return guess->text;
}
