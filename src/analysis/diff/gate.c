/* Holds the evidence against rules. */
#include "analysis/diff/differ.h"

#include "model/labels.h"

#include <fnmatch.h>
#include <math.h>

#define DOUBT 0.1       /* that a rule may leave on either side of its limit */
#define ALARM_RATE 0.05 /* of all checks together, where nothing has changed */

/* A name is taken as a pattern only if nothing has it literally. */
struct search {
    const struct flp_catalog *catalog;
    const struct flp_diff_rule *rule;
    enum flp_rule_scope scope;
    bool is_pattern;
};

static bool is_named(const struct search *search, uint32_t id)
{
    const struct flp_name *name = &search->catalog->names.at[id];
    return search->is_pattern ? fnmatch(search->rule->name, name->name, 0) == 0
                              : flp_name_answers_to(name, search->rule->name);
}

static bool is_in_scope(const struct search *search, struct flp_facet facet)
{
    const bool is_path = facet.kind == FLP_FACET_PATH;
    switch (search->scope) {
    case FLP_SCOPE_SOURCE:
        return (is_path || facet.kind == FLP_FACET_SOURCE) && is_named(search, facet.name);
    case FLP_SCOPE_SINK:
        return is_path && is_named(search, facet.other);
    case FLP_SCOPE_STAGE:
        return (facet.kind == FLP_FACET_STAGE || facet.kind == FLP_FACET_PLACE) &&
               is_named(search, facet.name);
    default:
        return is_path || facet.kind == FLP_FACET_RUN;
    }
}

static bool finds(const struct search *search, const struct flp_evidence *evidence)
{
    const struct flp_sample *samples = evidence->figures[search->rule->measure];
    return samples[FLP_OLD].runs + samples[FLP_NEW].runs > 0 &&
           is_in_scope(search, evidence->facet);
}

static size_t count_found(const struct flp_differ *differ, const struct search *search)
{
    size_t count = 0;
    for (size_t i = 0; i < differ->evidence.count; i++)
        count += finds(search, &differ->evidence.at[i]);
    return count;
}

/* A bare name is a source if it can be, then a stage, then a sink. */
static struct search search_for(const struct flp_differ *differ, const struct flp_diff_rule *rule)
{
    static const enum flp_rule_scope order[] = { FLP_SCOPE_SOURCE, FLP_SCOPE_STAGE,
                                                 FLP_SCOPE_SINK };
    struct search search = { differ->catalog, rule, FLP_SCOPE_ANY, false };
    for (size_t i = 0; *rule->name && i < 2 * FLP_COUNT(order); i++) {
        search.scope = rule->scope ? rule->scope : order[i % FLP_COUNT(order)];
        search.is_pattern = i >= FLP_COUNT(order);
        if (count_found(differ, &search))
            break;
    }
    return search;
}

static uint32_t first_named(const struct search *search)
{
    for (uint32_t id = 1; id < search->catalog->names.count; id++)
        if (is_named(search, id))
            return id;
    return 0;
}

/* A stage or stream that dropped nothing on either side has no evidence, and passes. */
static uint32_t spotless_place(const struct flp_differ *differ, const struct flp_diff_rule *rule)
{
    const struct flp_catalog *catalog = differ->catalog;
    if (rule->measure != FLP_DIFF_DROPS || !*rule->name ||
        (rule->scope != FLP_SCOPE_ANY && rule->scope != FLP_SCOPE_STAGE))
        return 0;
    const struct search literal = { catalog, rule, rule->scope, false };
    const struct search pattern = { catalog, rule, rule->scope, true };
    const uint32_t place = first_named(&literal);
    return place ? place : first_named(&pattern);
}

bool flp_differ_knows(const struct flp_differ *differ, const struct flp_diff_rule *rule)
{
    const struct search search = search_for(differ, rule);
    return count_found(differ, &search) || spotless_place(differ, rule);
}

bool flp_differ_has_baseline(const struct flp_differ *differ, const struct flp_diff_rule *rule)
{
    const struct search search = search_for(differ, rule);
    for (size_t i = 0; i < differ->evidence.count; i++) {
        const struct flp_evidence *evidence = &differ->evidence.at[i];
        if (finds(&search, evidence) && evidence->figures[rule->measure][FLP_OLD].runs > 0)
            return true;
    }
    return false;
}

static struct flp_interval bounds_for(const struct flp_diff_rule *rule,
                                      const struct flp_shift *shift, double births)
{
    if (rule->unit == FLP_RULE_RELATIVE)
        return shift->relative;
    const double scale = rule->unit == FLP_RULE_ITEMS ? births : 1;
    const struct flp_interval *change = &shift->absolute;
    return (struct flp_interval){ change->estimate * scale, change->low * scale,
                                  change->high * scale };
}

/* A rule trips when the change is beyond its limit, and is also real by the stricter standard that
 * allows for all the checks together. So adding rules does not add false alarms. */
static struct flp_diff_check check_of(const struct flp_diff_rule *rule,
                                      const struct flp_evidence *evidence, size_t checks)
{
    const struct flp_sample *samples = evidence->figures[rule->measure];
    struct flp_diff_check check = { rule, evidence->facet,
                                    flp_sample_compare(samples, rule->measure, DOUBT),
                                    .outcome = FLP_CHECK_CANNOT_TELL };
    const struct flp_interval bounds =
        bounds_for(rule, &check.shift, flp_sample_mean(&evidence->items[FLP_NEW]));
    const bool is_beyond = rule->is_above ? bounds.low > rule->limit : bounds.high < rule->limit;
    const bool is_within = rule->is_above ? bounds.high <= rule->limit : bounds.low >= rule->limit;
    check.shift.verdict =
        flp_sample_compare(samples, rule->measure, ALARM_RATE / 2 / (double)checks).verdict;
    if (samples[FLP_NEW].runs == 0)
        check.outcome = FLP_CHECK_GONE;
    else if (is_within)
        check.outcome = FLP_CHECK_PASSED;
    else if (is_beyond && flp_shift_is_certain(check.shift.verdict))
        check.outcome = FLP_CHECK_TRIPPED;
    else
        check.may_be_chance = is_beyond;
    return check;
}

/* Any stage may go without failing a pattern, but a rule does not pass on a path that only some of
 * the new runs have kept. */
static void allow_for_absence(struct flp_diff_check *check, const struct flp_differ *differ,
                              const struct flp_evidence *evidence, bool is_pattern)
{
    const struct flp_sample *samples = evidence->figures[check->rule->measure];
    const bool is_rarer = samples[FLP_NEW].runs * (double)differ->sides[FLP_OLD].runs <
                          samples[FLP_OLD].runs * (double)differ->sides[FLP_NEW].runs;
    if (check->facet.kind == FLP_FACET_STAGE ? is_pattern && check->outcome == FLP_CHECK_GONE
                                             : is_rarer && check->outcome == FLP_CHECK_PASSED)
        check->outcome = FLP_CHECK_CANNOT_TELL;
}

static void apply(const struct flp_differ *differ, const struct flp_diff_rule *rule, size_t checks,
                  struct flp_diff *diff)
{
    const struct search search = search_for(differ, rule);
    const size_t before = diff->checks.count;
    for (size_t i = 0; i < differ->evidence.count; i++) {
        const struct flp_evidence *evidence = &differ->evidence.at[i];
        if (!finds(&search, evidence))
            continue;
        struct flp_diff_check *check = &diff->checks.at[diff->checks.count++];
        *check = check_of(rule, evidence, checks);
        allow_for_absence(check, differ, evidence, search.is_pattern);
    }
    const uint32_t place = diff->checks.count == before ? spotless_place(differ, rule) : 0;
    if (place)
        diff->checks.at[diff->checks.count++] =
            (struct flp_diff_check){ rule,
                                     { FLP_FACET_STAGE, .name = place },
                                     { .verdict = FLP_SHIFT_SAME },
                                     .outcome = FLP_CHECK_PASSED };
}

enum flp_status flp_differ_check(const struct flp_differ *differ, const struct flp_diff_rule *rules,
                                 size_t count, struct flp_diff *diff, struct flp_error *err)
{
    size_t checks = 0;
    for (size_t i = 0; i < count; i++) {
        const struct search search = search_for(differ, &rules[i]);
        checks += count_found(differ, &search);
    }
    if (!flp_array_reserve(&diff->checks, diff->checks.count + checks + count))
        return flp_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        apply(differ, &rules[i], checks, diff);
    for (size_t i = 0; i < diff->checks.count; i++)
        diff->has_failed |= flp_check_fails(&diff->checks.at[i]);
    return FLP_OK;
}
