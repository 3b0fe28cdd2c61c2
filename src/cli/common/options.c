#include "cli/common/options.h"

#include "base/units.h"
#include "cli/common/guess.h"

#include <ctype.h>
#include <string.h>

#define LEAST_FLAG_WIDTH 16
#define MAX_TEXT_FLAGS 32 /* of one command */

bool cli_words_add(struct cli_words *words, const char *word)
{
    return flp_array_add(words, word);
}

static int store_amount(const struct cli_option *option, const char *text, int64_t amount,
                        const char *expected)
{
    if (amount < (option->kind == CLI_DURATION ? 0 : 1))
        return cli_fail("--%s needs %s, not `%s`", option->name, expected, text);
    memcpy(option->target, &amount, sizeof amount);
    return CLI_GO_ON;
}

static int store(const struct cli_option *option, const char *value)
{
    switch (option->kind) {
    case CLI_SWITCH:
        *(bool *)option->target = true;
        return CLI_GO_ON;
    case CLI_TEXT:
        *(const char **)option->target = value;
        return CLI_GO_ON;
    case CLI_WORDS:
    case CLI_PAIRS:
        return cli_require_memory(cli_words_add(option->target, value));
    case CLI_COUNT:
        return store_amount(option, value, flp_parse_count(value), "a whole number above zero");
    case CLI_BYTES:
        return store_amount(option, value, flp_parse_bytes(value), "a size such as 64M");
    default:
        return store_amount(option, value, flp_parse_ns(value),
                            "a time with its unit, such as 33ms or 2.5s");
    }
}

/* Walks both of a syntax's tables. Pass NULL for the first option. */
static const struct cli_option *next_option(const struct cli_syntax *syntax,
                                            const struct cli_option *option)
{
    if (!option)
        return syntax->options ? syntax->options : syntax->more_options;
    if ((++option)->name)
        return option;
    const struct cli_option *end = syntax->options;
    while (end && end->name)
        end++;
    return option == end ? syntax->more_options : NULL;
}

static int flag_width(const struct cli_option *option)
{
    return (int)(strlen(option->name) +
                 (option->placeholder ? 1 + strlen(option->placeholder) : 0));
}

static int print_help(const struct cli_syntax *syntax)
{
    const struct cli_command *command = syntax->command;
    printf("Usage: flowprof %s %s\n\n%s.\n\n", command->name, command->arguments, command->purpose);
    int widest = LEAST_FLAG_WIDTH;
    for (const struct cli_option *option = NULL; (option = next_option(syntax, option));)
        widest = FLP_MAX(widest, flag_width(option));
    for (const struct cli_option *option = NULL; (option = next_option(syntax, option));) {
        if (option->kind == CLI_LACKED)
            continue;
        if (option->letter)
            printf("  -%c, ", option->letter);
        else
            printf("      ");
        printf("--%s %-*s %s\n", option->name, widest - (int)strlen(option->name),
               option->placeholder ? option->placeholder : "", option->help);
    }
    if (command->print_more_help)
        command->print_more_help();
    const struct flp_page page = flp_page_for(stdout);
    return cli_finish_page(&page, CLI_DONE);
}

int cli_print_version(void)
{
    const struct flp_page page = flp_page_for(stdout);
    puts("flowprof " FLOWPROF_VERSION);
    return cli_finish_page(&page, CLI_DONE);
}

/* Sets `*value` if the word carries one, as "--output=x" and "-ox" do. As in LLVM's tools, a name
 * may also follow a single dash. */
static const struct cli_option *find_option(const struct cli_syntax *syntax, char *word,
                                            char **value)
{
    char *name = word + (word[1] == '-' ? 2 : 1);
    const size_t length = strcspn(name, "=");
    for (const struct cli_option *option = NULL; (option = next_option(syntax, option));) {
        if (strlen(option->name) == length && strncmp(name, option->name, length) == 0) {
            *value = name[length] ? name + length + 1 : NULL;
            return option;
        }
    }
    for (const struct cli_option *option = NULL; (option = next_option(syntax, option));) {
        if (word[1] == option->letter && (!word[2] || option->kind != CLI_SWITCH)) {
            *value = word[2] ? word + 2 : NULL;
            return option;
        }
    }
    return NULL;
}

/* After one dash, whichever of the two signs comes first ends the key. After two, `=` does. */
static void respell_pair(char *pair, bool has_one_dash)
{
    char *sign = has_one_dash || !strchr(pair, '=') ? strpbrk(pair, ",=") : NULL;
    if (sign)
        *sign = '=';
}

static int refuse_flag(const struct cli_syntax *syntax, const char *word)
{
    char name[64];
    const char *start = word + strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    struct cli_guess guess = { .typed = name };
    for (const struct cli_option *option = NULL; (option = next_option(syntax, option));)
        if (option->kind != CLI_LACKED)
            cli_guess_offer(&guess, option->name);
    cli_guess_offer(&guess, "help");
    return cli_fail("%s has no flag `%s`%s", syntax->command->name, word,
                    cli_guess_text(&guess, "--", "; --help lists its flags"));
}

/* The flags so far that take one text. Were the last to win, as in `--run 1 --run 2`, the result
 * would seem to be of both. */
struct given {
    const struct cli_option *at[MAX_TEXT_FLAGS];
    size_t count;
};

static bool is_repeat(struct given *given, const struct cli_option *option)
{
    for (size_t i = 0; i < given->count; i++)
        if (given->at[i] == option)
            return true;
    if (option->kind == CLI_TEXT && given->count < MAX_TEXT_FLAGS)
        given->at[given->count++] = option;
    return false;
}

/* Moves `*argv` to the last word that the flag uses. */
static int parse_flag(const struct cli_syntax *syntax, struct given *given, char ***argv)
{
    char *word = **argv, *value = NULL;
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        return print_help(syntax);
    if (strcmp(word, "--version") == 0)
        return cli_print_version();
    const struct cli_option *option = find_option(syntax, word, &value);
    if (!option)
        return refuse_flag(syntax, word);
    if (option->kind == CLI_LACKED)
        return cli_fail("%s takes no --%s, as %s", syntax->command->name, option->name,
                        syntax->command->why_it_lacks);
    if (is_repeat(given, option))
        return cli_fail("--%s is given twice, and takes one %s", option->name, option->placeholder);
    if (option->kind == CLI_SWITCH)
        return value ? cli_fail("--%s takes no value", option->name) : store(option, "");
    if (!value && (!(*argv)[1] || strcmp((*argv)[1], "--") == 0))
        return cli_fail("--%s needs a value: %s", option->name, option->placeholder);
    if (!value)
        value = *++*argv;
    if (option->kind == CLI_PAIRS)
        respell_pair(value, word[1] != '-');
    return store(option, value);
}

/* A query may begin with an SQL comment, as in "-- text". */
static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] && !(word[1] == '-' && isspace((unsigned char)word[2]));
}

int cli_parse(const struct cli_syntax *syntax, char **argv, struct cli_words *operands)
{
    struct given given = { 0 };
    int result = CLI_GO_ON;
    for (bool flags_ended = false; result == CLI_GO_ON && *argv; argv++) {
        if (flags_ended || !is_flag(*argv)) {
            result = cli_require_memory(cli_words_add(operands, *argv));
            flags_ended |= syntax->runs_a_program;
        } else if (strcmp(*argv, "--") == 0) {
            flags_ended = true;
        } else {
            result = parse_flag(syntax, &given, &argv);
        }
    }
    return result;
}
