#include "collect/condition.h"

#include "base/units.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t"
#define MIN_FPS 0.001
#define MAX_FPS 1e9

static const struct measure {
    const char *name;
    char sign;
    const char *limit, *example;
} measures[] = {
    [FLP_WHEN_LATENCY] = { "latency", '>', "a time with its unit", "200ms" },
    [FLP_WHEN_LAG] = { "lag", '>', "a time with its unit", "1s" },
    [FLP_WHEN_FPS] = { "fps", '<', "a rate of 0.001 or more", "25" },
    [FLP_WHEN_DROPS] = { "drops", '>', "a whole number", "0" },
};

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, SPACES);
}

static bool take_word(const char **text, const char *word)
{
    const size_t size = strlen(word);
    if (strncmp(*text, word, size) != 0 || isalnum((unsigned char)(*text)[size]))
        return false;
    *text = skip_spaces(*text + size);
    return true;
}

/* A name may hold anything, brackets too, so it runs to the last one. */
static bool take_source(struct flp_condition *condition, const char **text)
{
    if (**text != '(')
        return true;
    const char *name = *text + 1, *end = strrchr(name, ')');
    if (!end || end == name || (size_t)(end - name) >= sizeof condition->source)
        return false;
    memcpy(condition->source, name, (size_t)(end - name));
    *text = skip_spaces(end + 1);
    return true;
}

static bool take_limit(struct flp_condition *condition, const char *text)
{
    char *rest;
    switch (condition->kind) {
    case FLP_WHEN_FPS:
        condition->amount = strtod(text, &rest);
        return !*rest && condition->amount >= MIN_FPS && condition->amount <= MAX_FPS;
    case FLP_WHEN_DROPS:
        condition->amount = (double)flp_parse_count(text);
        return condition->amount >= 0;
    default:
        condition->ns = flp_parse_ns(text);
        return condition->ns >= 0;
    }
}

static enum flp_status parse_comparison(struct flp_condition *condition, const char *rest,
                                        struct flp_error *err)
{
    const struct measure *measure = &measures[condition->kind];
    if (!take_source(condition, &rest))
        return flp_fail(err, FLP_ERR_ARGUMENT,
                        "`%.200s` needs a source's name in the brackets, as in '%s(cam2)%c%s'",
                        condition->text, measure->name, measure->sign, measure->example);
    if (!*rest)
        return flp_fail(err, FLP_ERR_ARGUMENT,
                        "`%.200s` has no limit; quote it for the shell, as in '%s%c%s'",
                        condition->text, measure->name, measure->sign, measure->example);
    if (*rest != measure->sign || !take_limit(condition, skip_spaces(rest + 1)))
        return flp_fail(err, FLP_ERR_ARGUMENT, "`%.200s` needs `%c` and %s, as in '%s%c%s'",
                        condition->text, measure->sign, measure->limit, measure->name,
                        measure->sign, measure->example);
    return FLP_OK;
}

enum flp_status flp_condition_parse(struct flp_condition *condition, const char *text,
                                    struct flp_error *err)
{
    *condition = (struct flp_condition){ .text = text, .kind = FLP_WHEN_EXIT };
    const char *rest = skip_spaces(text);
    for (size_t kind = 0; kind < FLP_COUNT(measures); kind++)
        if (take_word(&rest, measures[kind].name)) {
            condition->kind = (enum flp_condition_kind)kind;
            return parse_comparison(condition, rest, err);
        }
    if (take_word(&rest, "exit") && !*rest)
        return FLP_OK;
    return flp_fail(err, FLP_ERR_ARGUMENT,
                    "`%.200s` is not a rule; they are like 'latency>200ms', 'lag>1s', "
                    "'fps(cam2)<25', 'drops>0' and 'exit'",
                    text);
}
