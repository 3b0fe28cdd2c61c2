/* Single items: the list of the slowest, and one item's waterfall. */
#include "present/text/table.h"
#include "present/why/why.h"

#define BAR_COLUMNS 32
#define MINOR_SHARE 0.005

/* The cause with the largest sum over the journey's parts. */
static struct flp_part main_part(const struct flp_journey *journey)
{
    struct flp_part main = { .cause.kind = FLP_CAUSE_UNKNOWN };
    for (size_t i = 0; i < journey->part_count; i++) {
        struct flp_part sum = journey->parts[i];
        for (size_t later = i + 1; later < journey->part_count; later++)
            sum.ns += flp_same_cause(sum.cause, journey->parts[later].cause)
                          ? journey->parts[later].ns
                          : 0;
        if (sum.ns > main.ns)
            main = sum;
    }
    return main;
}

static double share_of(const struct flp_journey *journey, int64_t ns)
{
    return flp_ratio((uint64_t)ns, (uint64_t)journey->latency);
}

static void say_journey(struct flp_page *page, const struct flp_journey *journey,
                        const struct flp_view *view)
{
    const struct flp_part main = main_part(journey);
    struct flp_phrase reason = { "" };
    if (main.ns)
        snprintf(reason.text, sizeof reason.text, ", %s of it %.2100s",
                 flp_show_percent(share_of(journey, main.ns)).text,
                 flp_phrase_of_cause(view, main.cause).text);
    const char *source = flp_view_label(view, journey->source),
               *end = flp_view_label(view, journey->end);
    const unsigned long long number = journey->number;
    if (journey->dropped)
        flp_page_say(page, FLP_BOLD, "%s:%llu was dropped in %s (%s) after %s%s.", source, number,
                     end, flp_drop_reason_name(journey->drop_reason),
                     flp_show_ns(journey->latency).text, reason.text);
    else
        flp_page_say(page, FLP_BOLD, "%s:%llu took %s to reach %s%s.", source, number,
                     flp_show_ns(journey->latency).text, end, reason.text);
}

void flp_slowest_print(struct flp_page *page, const struct flp_journey_picks *picks,
                       const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "item", FLP_TEXT },      { "sink", FLP_TEXT | FLP_OPTIONAL }, { "born at", FLP_OPTIONAL },
        { "latency", 0 },          { "main cause", FLP_TEXT },          { "kind", FLP_TEXT },
        { "share", FLP_OPTIONAL },
    };
    say_journey(page, &picks->at[0], view);
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < picks->count; i++) {
        const struct flp_journey *journey = &picks->at[i];
        const struct flp_part main = main_part(journey);
        flp_table_text(&table, "%s:%llu", flp_view_label(view, journey->source),
                       (unsigned long long)journey->number);
        flp_table_text(&table, "%s", flp_view_label(view, journey->end));
        flp_table_ns(&table, journey->born);
        flp_table_ns(&table, journey->latency);
        flp_table_text(&table, "%s", flp_view_label_or(view, main.cause.stage, "-"));
        flp_table_text(&table, "%s", main.ns ? flp_cause_kind_name(main.cause.kind) : "-");
        flp_table_figure(&table, flp_show_percent(share_of(journey, main.ns)));
    }
    flp_table_print(&table);
    flp_page_gap(page);
    flp_page_say(page, FLP_DIM, "--item draws one item's journey.");
}

static void add_bar(struct flp_table *table, const struct flp_journey *journey, int64_t start,
                    const struct flp_part *part)
{
    static const char marks[] = {
        [FLP_CAUSE_WORK] = '#', [FLP_CAUSE_QUEUE] = '=', [FLP_CAUSE_HOLD] = '+',
        [FLP_CAUSE_PACE] = '~', [FLP_CAUSE_WAKE] = '-',  [FLP_CAUSE_UNKNOWN] = '?'
    };
    const long columns = (long)FLP_MIN(BAR_COLUMNS, table->page->width / 4);
    const long first = FLP_MIN(lround(share_of(journey, start) * (double)columns), columns - 1);
    const long end =
        FLP_MAX(lround(share_of(journey, start + part->ns) * (double)columns), first + 1);
    char bar[BAR_COLUMNS + 1] = "";
    for (long i = 0; i < columns; i++)
        bar[i] = (char)(i >= first && i < end ? marks[part->cause.kind] : ' ');
    flp_table_text(table, "|%s|", bar);
}

static void add_part(struct flp_table *table, const struct flp_journey *journey, int64_t start,
                     const struct flp_part *part, const struct flp_view *view)
{
    const uint32_t place = part->cause.awaited ? part->cause.awaited : part->stream;
    flp_table_ns(table, start);
    flp_table_ns(table, part->ns);
    if (table->page->is_html)
        flp_table_bar(table, flp_cause_kind_name(part->cause.kind), share_of(journey, start),
                      share_of(journey, start + part->ns));
    else
        add_bar(table, journey, start, part);
    flp_table_text(table, "%s", flp_view_label_or(view, part->cause.stage, "-"));
    flp_table_text(table, "%s", flp_cause_kind_name(part->cause.kind));
    flp_table_text(table, "%s%s",
                   !place                ? ""
                   : part->cause.awaited ? "for "
                                         : "in ",
                   flp_view_label_or(view, place, ""));
}

void flp_waterfall_print(struct flp_page *page, const struct flp_journey *journey,
                         const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "after", FLP_OPTIONAL }, { "for", 0 },
        { "", FLP_DRAWN },         { "stage", FLP_TEXT },
        { "kind", FLP_TEXT },      { "where", FLP_TEXT | FLP_IF_KNOWN | FLP_OPTIONAL },
    };
    flp_page_gap(page);
    say_journey(page, journey, view);
    if (journey->lag == FLP_UNKNOWN)
        flp_page_say(page, FLP_PLAIN, "It was born %s into the trace.",
                     flp_show_ns(journey->born).text);
    else
        flp_page_say(page, FLP_PLAIN, "It was born %s into the trace, %s after it was due.",
                     flp_show_ns(journey->born).text, flp_show_ns(journey->lag).text);
    struct flp_table table = FLP_TABLE(page, columns);
    table.is_in_order = true;
    int64_t start = 0, minor_ns = 0;
    for (size_t i = 0; i < journey->part_count; start += journey->parts[i++].ns) {
        if (view->every_row || share_of(journey, journey->parts[i].ns) >= MINOR_SHARE)
            add_part(&table, journey, start, &journey->parts[i], view);
        else
            minor_ns += journey->parts[i].ns;
    }
    flp_table_print(&table);
    if (minor_ns)
        flp_page_say(page, FLP_DIM, "and %s in shorter steps; --all shows them",
                     flp_show_ns(minor_ns).text);
}
