#include "present/findings.h"

#include "base/json_writer.h"
#include "base/units.h"
#include "present/caveats.h"

#include <inttypes.h>

static const enum flp_severity gravest_first[] = { FLP_FAULT, FLP_NOTE };

static void print_example(struct flp_page *page, const struct flp_example *example)
{
    if (!example->site.is_node)
        flp_page_item(page, FLP_PLAIN, "%s", example->text);
    else
        flp_page_item(page, FLP_PLAIN, "rank %" PRIu32 ": %s", example->site.rank, example->text);
}

static void print_finding(struct flp_page *page, const struct flp_finding *finding,
                          const char *heading, enum flp_style style)
{
    flp_page_gap(page);
    flp_page_say(page, style, "%s: %s (%s)", heading, finding->rule->title,
                 flp_show_count(finding->count).text);
    for (size_t i = 0; i < finding->examples.count; i++)
        print_example(page, &finding->examples.at[i]);
    if (finding->unshown && finding->examples.count)
        flp_page_item(page, FLP_DIM, "and %s more", flp_show_count(finding->unshown).text);
}

static void print_all(struct flp_page *page, const struct flp_findings *findings,
                      enum flp_severity severity, const char *heading, bool advises)
{
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct flp_finding *finding = &findings->list.at[i];
        if (finding->rule->severity != severity)
            continue;
        print_finding(page, finding, heading, severity == FLP_FAULT ? FLP_WARNING : FLP_PLAIN);
        if (finding->rule->advice)
            flp_page_say(page, FLP_DIM, "%s%s%s", finding->rule->advice,
                         advises && finding->rule->repair ? " `convert --repair` " : "",
                         advises && finding->rule->repair ? finding->rule->repair : "");
    }
}

static size_t count_kinds(const struct flp_findings *findings, enum flp_severity severity)
{
    size_t kinds = 0;
    for (size_t i = 0; i < findings->list.count; i++)
        kinds += findings->list.at[i].rule->severity == severity;
    return kinds;
}

/* "12 links" */
static struct flp_mention counted(uint64_t count, const char *noun)
{
    struct flp_mention mention;
    snprintf(mention.text, sizeof mention.text, "%s %s%s", flp_show_count(count).text, noun,
             flp_plural(count));
    return mention;
}

static void say_verdict(struct flp_page *page, const struct flp_findings *findings,
                        const struct flp_check_scope *scope, const struct flp_view *view)
{
    const uint64_t faults = flp_findings_total(findings, FLP_FAULT);
    const size_t kinds = count_kinds(findings, FLP_FAULT), notes = count_kinds(findings, FLP_NOTE);
    char what[3 * sizeof(struct flp_mention) + 16];
    if (scope->nodes)
        snprintf(what, sizeof what, "%s and %s on %s", counted(scope->nodes, "node").text,
                 counted(scope->links, "link").text, counted(scope->ranks, "rank").text);
    else
        snprintf(what, sizeof what, "%s%s%s", counted(scope->spans, "span").text,
                 scope->items ? " and " : "",
                 scope->items ? counted(scope->items, "item").text : "");
    flp_page_say(page, FLP_BOLD, "%s%s%s%s in %s%s%s.",
                 view->damaged ? "The input is damaged or cut short. What could be read has "
                               : "Found ",
                 faults ? counted(faults, "fault").text : "no fault", kinds > 1 ? " of " : "",
                 kinds > 1 ? counted(kinds, "kind").text : "", what, notes ? "; see also " : "",
                 notes ? counted(notes, "note").text : "");
}

/* Damage and cycles are among the findings already. */
static void tell_caveats(struct flp_caveats *caveats, const struct flp_view *view)
{
    size_t told = 0;
    for (size_t i = 0; i < view->catalog->metadata.count; i++) {
        if (!flp_view_caveat(view, i) ||
            strcmp(view->catalog->metadata.at[i].key, FLP_FEATURE_CYCLES) == 0)
            continue;
        if (told++ == 0 && caveats->page)
            flp_page_gap(caveats->page);
        flp_caveat(caveats, "%s", flp_view_caveat(view, i));
    }
}

void flp_check_print(struct flp_page *page, const struct flp_findings *findings,
                     const struct flp_check_scope *scope, const struct flp_view *view)
{
    say_verdict(page, findings, scope, view);
    print_all(page, findings, FLP_FAULT, "Fault", true);
    print_all(page, findings, FLP_NOTE, "Note", true);
    tell_caveats(&(struct flp_caveats){ .page = page }, view);
}

void flp_repair_print(struct flp_page *page, const struct flp_findings *mended,
                      const struct flp_findings *left)
{
    const uint64_t mends = flp_findings_total(mended, FLP_NOTE);
    const uint64_t faults = flp_findings_total(left, FLP_FAULT);
    flp_page_say(page, FLP_BOLD, "Made %s; %s %s left.",
                 mends ? counted(mends, "repair").text : "no repair",
                 faults ? counted(faults, "fault").text : "no fault", faults > 1 ? "are" : "is");
    print_all(page, mended, FLP_NOTE, "Mended", false);
    print_all(page, left, FLP_FAULT, "Left", false);
}

static void write_example(struct flp_json *json, const struct flp_example *example)
{
    flp_json_open(json, NULL, '{');
    flp_json_figure(json, "rank", example->site.is_node ? example->site.rank : FLP_UNKNOWN);
    if (example->site.is_node)
        flp_json_count(json, "node", example->site.id);
    else
        flp_json_text(json, "node", NULL);
    flp_json_text(json, "text", example->text);
    flp_json_close(json, '}');
}

static void write_finding(struct flp_json *json, const struct flp_finding *finding)
{
    const struct flp_rule *rule = finding->rule;
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "rule", rule->name);
    flp_json_text(json, "severity", rule->severity == FLP_FAULT ? "fault" : "note");
    flp_json_count(json, "count", finding->count);
    flp_json_text(json, "title", rule->title);
    flp_json_text(json, "advice", rule->advice);
    flp_json_text(json, "repair", rule->repair);
    flp_json_open(json, "examples", '[');
    for (size_t i = 0; i < finding->examples.count; i++)
        write_example(json, &finding->examples.at[i]);
    flp_json_close(json, ']');
    flp_json_close(json, '}');
}

void flp_check_write_json(FILE *out, const struct flp_findings *findings,
                          const struct flp_check_scope *scope, const struct flp_view *view)
{
    struct flp_json json = { .out = out };
    flp_open_result(&json, view);
    flp_json_text(&json, "format", view->catalog->format);
    flp_json_count(&json, "faults", flp_findings_total(findings, FLP_FAULT));
    flp_json_count(&json, "notes", flp_findings_total(findings, FLP_NOTE));
    flp_json_open(&json, "checked", '{');
    flp_json_count(&json, "spans", scope->spans);
    flp_json_count(&json, "items", scope->items);
    flp_json_count(&json, "ranks", scope->ranks);
    flp_json_count(&json, "nodes", scope->nodes);
    flp_json_count(&json, "links", scope->links);
    flp_json_count(&json, "exchanges", scope->meetings);
    flp_json_close(&json, '}');
    flp_json_open(&json, "findings", '[');
    for (size_t turn = 0; turn < FLP_COUNT(gravest_first); turn++)
        for (size_t i = 0; i < findings->list.count; i++)
            if (findings->list.at[i].rule->severity == gravest_first[turn])
                write_finding(&json, &findings->list.at[i]);
    flp_json_close(&json, ']');
    flp_json_open(&json, "caveats", '[');
    tell_caveats(&(struct flp_caveats){ .json = &json }, view);
    flp_json_close(&json, ']');
    flp_json_close(&json, '}');
}
