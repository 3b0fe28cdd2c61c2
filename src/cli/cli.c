#include "cli/cli.h"

#include "base/text.h"

#include <stdarg.h>

void cli_warn(const char *format, ...)
{
    char line[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    fputs("flowprof: ", stderr);
    flp_put_text(stderr, line, SIZE_MAX);
    putc('\n', stderr);
}

int cli_finish_page(const struct flp_page *page, int exit_code)
{
    if (fflush(page->out) != 0 || ferror(page->out))
        return cli_fail("cannot write the output: %m");
    return page->failed ? cli_fail("out of memory") : exit_code;
}

void cli_guess_offer(struct cli_guess *guess, const char *candidate)
{
    const size_t length = strlen(guess->typed);
    const bool is_prefix = length >= 3 && strncmp(guess->typed, candidate, length) == 0;
    const size_t distance = is_prefix ? 1 : flp_text_distance(guess->typed, candidate);
    const size_t near = length <= 2 ? 0 : length <= 3 ? 1 : FLP_MAX(length / 3, 2);
    if (distance <= near && (!guess->best || distance < guess->distance)) {
        guess->best = candidate;
        guess->distance = distance;
    }
}

const char *cli_guess_text(struct cli_guess *guess, const char *prefix, const char *otherwise)
{
    if (!guess->best)
        return otherwise;
    snprintf(guess->text, sizeof guess->text, "; did you mean `%s%.200s`?", prefix, guess->best);
    return guess->text;
}
