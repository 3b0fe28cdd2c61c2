#include "analysis/diff/rule.h"

#include "base/units.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_AMOUNT 1e15

static const struct measure {
    const char *name, *examples;
} measures[] = {
    [FLP_DIFF_FPS] = { "fps", "'fps<-5%' or 'fps<-2'" },
    [FLP_DIFF_P50] = { "p50", "'p50>+10%' or 'p50>+2ms'" },
    [FLP_DIFF_P99] = { "p99", "'p99>+10%' or 'p99>+2ms'" },
    [FLP_DIFF_MEAN] = { "mean", "'mean>+10%' or 'mean>+2ms'" },
    [FLP_DIFF_DROPS] = { "drops", "'drops>+50%', 'drops>+1pp' or 'drops>+10'" },
    [FLP_DIFF_DURATION] = { "duration", "'duration>+10%' or 'duration>+2s'" },
    [FLP_DIFF_STEP] = { "step", "'step>+5%' or 'step>+20ms'" },
};

static const char *const scopes[] = {
    [FLP_SCOPE_SOURCE] = "source:", [FLP_SCOPE_SINK] = "sink:", [FLP_SCOPE_STAGE] = "stage:"
};

const char *flp_diff_measure_name(enum flp_diff_measure measure)
{
    return measures[measure].name;
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

static bool take(const char **text, const char *prefix)
{
    const bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

static bool take_measure(struct flp_diff_rule *rule, const char **text)
{
    for (rule->measure = 0; rule->measure < FLP_DIFF_MEASURES; rule->measure++)
        if (take(text, measures[rule->measure].name))
            return !isalnum((unsigned char)**text);
    return false;
}

/* A name may hold anything, brackets too, so it runs to the last one. */
static bool take_name(struct flp_diff_rule *rule, const char **text)
{
    if (!take(text, "("))
        return true;
    for (size_t scope = FLP_SCOPE_SOURCE; !rule->scope && scope < FLP_COUNT(scopes); scope++)
        if (take(text, scopes[scope]))
            rule->scope = (enum flp_rule_scope)scope;
    const char *end = strrchr(*text, ')');
    if (!end || end == *text || (size_t)(end - *text) >= sizeof rule->name)
        return false;
    memcpy(rule->name, *text, (size_t)(end - *text));
    *text = end + 1;
    return true;
}

/* Sets the unit. Negative if the text is no amount for that measure. */
static double amount_of(struct flp_diff_rule *rule, const char *text)
{
    char *unit;
    const double number = strtod(text, &unit);
    if (!(isdigit((unsigned char)*text) || *text == '.') || unit == text || number > MAX_AMOUNT)
        return -1;
    if (strcmp(unit, "%") == 0)
        return number / 100;
    rule->unit = FLP_RULE_ABSOLUTE;
    if (rule->measure == FLP_DIFF_FPS)
        return !*unit || strcmp(unit, "fps") == 0 ? number : -1;
    if (rule->measure != FLP_DIFF_DROPS)
        return (double)flp_parse_ns(text);
    if (strcmp(unit, "pp") == 0)
        return number / 100;
    rule->unit = FLP_RULE_ITEMS;
    return *unit ? -1 : number;
}

static enum flp_status take_limit(struct flp_diff_rule *rule, const char *text,
                                  struct flp_error *err)
{
    const char *examples = measures[rule->measure].examples;
    rule->is_above = take(&text, ">");
    const bool compares = rule->is_above || take(&text, "<");
    text = skip_spaces(text);
    const bool is_fall = take(&text, "-"), has_sign = is_fall || take(&text, "+");
    const double amount = amount_of(rule, text);
    if (!compares || amount < 0)
        return flp_fail(err, FLP_ERR_ARGUMENT, "`%.200s` needs `>` or `<` and an amount, as in %s",
                        rule->text, examples);
    /* "p99>33ms" and "fps<90%" read like limits on the figure itself. */
    const bool is_plain_rise = rule->is_above && rule->unit == FLP_RULE_RELATIVE;
    if (!has_sign && amount > 0 && !is_plain_rise)
        return flp_fail(err, FLP_ERR_ARGUMENT,
                        "`%.200s` needs a sign, since a rule limits the change, as in %s",
                        rule->text, examples);
    if (amount > 0 && is_fall == rule->is_above)
        return flp_fail(err, FLP_ERR_ARGUMENT,
                        "`%.200s` would trip when nothing has changed; write it as in %s",
                        rule->text, examples);
    rule->limit = is_fall ? -amount : amount;
    return FLP_OK;
}

enum flp_status flp_diff_rule_parse(struct flp_diff_rule *rule, const char *text,
                                    struct flp_error *err)
{
    *rule = (struct flp_diff_rule){ .text = text };
    const char *rest = skip_spaces(text);
    if (!take_measure(rule, &rest))
        return flp_fail(err, FLP_ERR_ARGUMENT,
                        "`%.200s` is not a rule; one begins with fps, p50, p99, mean, drops, "
                        "duration or step, as in 'p99>+10%%' or 'mean(decoder)>+2ms'",
                        text);
    rest = skip_spaces(rest);
    if (!take_name(rule, &rest))
        return flp_fail(err, FLP_ERR_ARGUMENT,
                        "`%.200s` needs a name in the brackets, as in 'p99(decoder)>+10%%'", text);
    rest = skip_spaces(rest);
    rule->is_above = rule->measure != FLP_DIFF_FPS;
    return *rest ? take_limit(rule, rest, err) : FLP_OK;
}
