#include "cli/common/guess.h"
#include "cli/common/options.h"
#include "cli/common/progress.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct cli_command *const commands[] = {
    &cli_record, &cli_top,   &cli_serve,     &cli_summary, &cli_why,     &cli_whatif,
    &cli_diff,   &cli_ranks, &cli_resources, &cli_check,   &cli_convert, &cli_sql,
    &cli_info,   &cli_tag,   &cli_report,    &cli_merge
};

static int print_usage(FILE *out, int exit_code)
{
    fputs("flowprof follows each item through a pipeline, and says where the time goes.\n\n"
          "Usage: flowprof COMMAND [OPTION]...\n"
          "       flowprof FILE...            the same as `flowprof summary FILE...`\n\n",
          out);
    for (size_t i = 0; i < FLP_COUNT(commands); i++)
        fprintf(out, "  %-10s %s\n", commands[i]->name, commands[i]->purpose);
    fputs("\nTo begin:  flowprof record -- gst-launch-1.0 videotestsrc num-buffers=90 ! fakesink\n"
          "`flowprof COMMAND --help` lists a command's options.\n",
          out);
    const struct flp_page page = flp_page_for(out);
    return cli_finish_page(&page, exit_code);
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

/* A missing file still counts if it looks like one, so that the complaint is the right one. */
static bool is_for_summary(const char *word)
{
    return word[0] == '-' || strpbrk(word, "./") || access(word, F_OK) == 0;
}

static int dispatch(const char *word, char **whole, char **rest)
{
    struct cli_guess guess = { .typed = word };
    for (size_t i = 0; i < FLP_COUNT(commands); i++) {
        if (strcmp(word, commands[i]->name) == 0)
            return commands[i]->run(commands[i], rest);
        cli_guess_offer(&guess, commands[i]->name);
    }
    if (is_for_summary(word))
        return cli_summary.run(&cli_summary, whole);
    return cli_fail("`%s` is neither a command nor a file%s", word,
                    cli_guess_text(&guess, "", "; `flowprof --help` lists the commands"));
}

int main(int argc, char **argv)
{
    static char stderr_buffer[BUFSIZ]; /* whole lines, which a child's output cannot split */
    setvbuf(stderr, stderr_buffer, _IOLBF, sizeof stderr_buffer);
    setlocale(LC_CTYPE, ""); /* for the widths of characters; numbers stay as in C */
    atexit(cli_progress_stop);
    if (argc < 2)
        return print_usage(stderr, CLI_FAILED);
    if (strcmp(argv[1], "--version") == 0)
        return cli_print_version();
    if (!is_help(argv[1]))
        return dispatch(argv[1], argv + 1, argv + 2);
    char *help[] = { (char[]){ "--help" }, NULL };
    return argc > 2 ? dispatch(argv[2], help, help) : print_usage(stdout, CLI_DONE);
}
