/* Where the trace came from: its metadata, and the runs that were added up. */
#include "present/html/sections.h"
#include "present/text/table.h"

#define MAX_PAIRS 500
#define MAX_RUNS 1000
#define MAX_VALUE_BYTES 600 /* imports keep whole graphs as values */

static void put_pairs(FILE *out, const struct flp_pairs *pairs, bool features)
{
    fputs("<dl class=\"pairs\">", out);
    for (size_t i = 0, shown = 0; i < pairs->count && shown < MAX_PAIRS; i++) {
        const struct flp_pair *pair = &pairs->at[i];
        if (flp_is_feature(pair->key) != features)
            continue;
        flp_html(out, "<dt>%s</dt><dd>", pair->key);
        flp_html_text_within(out, pair->value, MAX_VALUE_BYTES);
        fputs("</dd>\n", out);
        shown++;
    }
    fputs("</dl>\n", out);
}

/* The pairs in which a run stands out. */
static void add_own_pairs(struct flp_table *table, const struct flp_run *run,
                          const struct flp_pairs *shared)
{
    char text[MAX_VALUE_BYTES] = "";
    for (size_t i = 0; i < run->metadata.count; i++) {
        const struct flp_pair *pair = &run->metadata.at[i];
        const size_t length = strlen(text);
        if (!flp_pairs_get(shared, pair->key) && !flp_is_feature(pair->key))
            snprintf(text + length, sizeof text - length, "%s%s=%s", length ? ", " : "", pair->key,
                     pair->value);
    }
    flp_table_text(table, "%s", text);
}

static void put_runs(struct flp_page *page, const struct flp_provenance *provenance,
                     const struct flp_pairs *shared)
{
    static const struct flp_table_column columns[] = {
        { "run", FLP_TEXT },
        { "weight", 0 },
        { "format", FLP_TEXT },
        { "its own metadata", FLP_TEXT | FLP_IF_KNOWN },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < FLP_MIN(provenance->runs.count, MAX_RUNS); i++) {
        const struct flp_run *run = &provenance->runs.at[i];
        flp_table_text(&table, "%s", run->name);
        flp_table_count(&table, run->weight);
        flp_table_text(&table, "%s", run->format);
        add_own_pairs(&table, run, shared);
    }
    flp_table_print(&table);
}

static void write_origin(struct flp_page *page, const struct flp_report_input *input)
{
    const struct flp_catalog *catalog = input->view->catalog;
    flp_page_say(page, FLP_DIM, "Read as %s. `flowprof info` gives all of this, and whole.",
                 catalog->format);
    put_runs(page, input->provenance, &catalog->metadata);
    put_pairs(page->out, &catalog->metadata, false);
    flp_fold_open(page, "How it was recorded");
    put_pairs(page->out, &catalog->metadata, true);
    flp_fold_close(page);
}

const struct flp_report_section flp_origin_section = { { "origin", "Origin" }, NULL, write_origin };
