#include "model/findings.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Kernels' names run to thousands of characters. */
#define MAX_NAME_BYTES 60

static struct flp_finding *find(const struct flp_findings *findings, const struct flp_rule *rule)
{
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.at[i].rule == rule)
            return &findings->list.at[i];
    return NULL;
}

void flp_findings_count(struct flp_findings *findings, const struct flp_rule *rule, uint64_t count)
{
    if (count == 0)
        return;
    struct flp_finding *finding = find(findings, rule);
    finding = finding ? finding : flp_array_push(&findings->list);
    if (!finding) {
        findings->failed = true;
        return;
    }
    finding->rule = rule;
    finding->count = flp_add_saturating(finding->count, count);
    finding->unshown = flp_add_saturating(finding->unshown, count);
}

bool flp_findings_want_example(const struct flp_findings *findings, const struct flp_rule *rule)
{
    const struct flp_finding *finding = find(findings, rule);
    return (finding ? finding->examples.count : 0) < findings->most_examples;
}

void flp_findings_add(struct flp_findings *findings, const struct flp_rule *rule, uint64_t count,
                      struct flp_finding_site site, const char *format, ...)
{
    flp_findings_count(findings, rule, count);
    struct flp_finding *finding = find(findings, rule);
    if (!finding || !count || !flp_findings_want_example(findings, rule))
        return;
    finding->unshown -= count;
    char *text;
    va_list args;
    va_start(args, format);
    if (flp_array_reserve(&finding->examples, finding->examples.count + 1) &&
        vasprintf(&text, format, args) >= 0)
        finding->examples.at[finding->examples.count++] = (struct flp_example){ site, text };
    else
        findings->failed = true;
    va_end(args);
}

uint64_t flp_findings_total(const struct flp_findings *findings, enum flp_severity severity)
{
    uint64_t total = 0;
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.at[i].rule->severity == severity)
            total = flp_add_saturating(total, findings->list.at[i].count);
    return total;
}

void flp_findings_free(struct flp_findings *findings)
{
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct flp_finding *finding = &findings->list.at[i];
        for (size_t n = 0; n < finding->examples.count; n++)
            free(finding->examples.at[n].text);
        free(finding->examples.at);
    }
    free(findings->list.at);
}

struct flp_mention flp_mention_name(const char *name)
{
    const struct flp_bytes start = flp_text_prefix(name, MAX_NAME_BYTES);
    struct flp_mention mention;
    snprintf(mention.text, sizeof mention.text, "`%.*s%s`", (int)start.size, name,
             name[start.size] ? "..." : "");
    return mention;
}

struct flp_mention flp_mention_node(uint64_t id, const char *name)
{
    struct flp_mention mention;
    snprintf(mention.text, sizeof mention.text, "%" PRIu64 "%s%.80s", id, *name ? " " : "",
             *name ? flp_mention_name(name).text : "");
    return mention;
}
