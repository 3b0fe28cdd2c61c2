/* The tables of `flowprof resources`. */
#include "present/resources/resources.h"
#include "present/text/table.h"

#include <inttypes.h>
#include <stdlib.h>

/* Unless every row is asked for. */
#define MAX_ROWS 10
#define MAX_TREE_ROWS 30

/* URLs need the room. */
#define MAX_INDENT 16
#define MIN_WIDTH_FOR_TYPES 130

/* Rows of any kind, to be shown largest first. */
struct ranked {
    const void *row;
    int64_t weight;
    size_t order;
};

struct ranking {
    struct flp_page *page;
    FLP_ARRAY(struct ranked) rows;
};

static void enter(struct ranking *ranking, const void *row, int64_t weight)
{
    struct ranked *ranked = flp_array_push(&ranking->rows);
    ranking->page->failed |= !ranked;
    if (ranked)
        *ranked = (struct ranked){ row, weight, ranking->rows.count };
}

static int by_weight(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return a->weight != b->weight ? FLP_COMPARE(b->weight, a->weight)
                                  : FLP_COMPARE(a->order, b->order);
}

static void add_iteration(struct flp_table *table, const struct flp_context *iteration)
{
    if (iteration && iteration->iteration != FLP_UNKNOWN)
        flp_table_text(table, "%" PRId64, iteration->iteration);
    else
        flp_table_text(table, "%s", iteration ? "-" : "outside");
}

static const struct flp_table_column resource_columns[] = {
    { "resource", FLP_TEXT },
    { "ok", 0 },
    { "ready", 0 },
    { "queued", FLP_OPTIONAL | FLP_IF_KNOWN },
    { "load", 0 },
    { "wait", 0 },
    { "deploy", 0 },
    { "with deps", 0 },
    { "type", FLP_TEXT | FLP_OPTIONAL | FLP_IF_KNOWN },
};

static void add_name(struct flp_table *table, size_t depth, const char *name)
{
    flp_table_text(table, "%*s%s", 2 * (int)FLP_MIN(depth, MAX_INDENT), "", name);
}

static void add_resource(struct flp_table *table, const struct flp_resource_row *row, size_t depth)
{
    static const char *const answers[] = { [FLP_UNSAID] = "-", [FLP_NO] = "no", [FLP_YES] = "yes" };
    const struct flp_resource *resource = row->resource;
    const bool is_synchronous = resource->acquire && resource->acquire->asynchronous == FLP_NO;
    const bool shows_type = resource->type && table->page->width >= MIN_WIDTH_FOR_TYPES;
    add_name(table, depth, flp_url_label(resource->url));
    flp_table_text(table, "%s", answers[resource->success]);
    flp_table_ns(table, row->ready_ns);
    flp_table_text(table, "%s", is_synchronous ? "sync" : flp_show_ns(row->queued_ns).text);
    flp_table_ns(table, row->load_ns);
    flp_table_ns(table, row->wait_ns);
    flp_table_ns(table, row->deploy_self_ns);
    flp_table_ns(table, row->deploy_total_ns);
    flp_table_text(table, "%s", shows_type ? resource->type : "-");
}

static void add_unlisted(struct flp_table *table, int64_t ns, size_t depth)
{
    add_name(table, depth, "(not in the trace)");
    for (size_t i = 1; i < FLP_COUNT(resource_columns); i++)
        flp_table_text(table, "%s",
                       strcmp(resource_columns[i].title, "with deps") ? "" : flp_show_ns(ns).text);
}

static void add_tree(struct flp_table *table, const struct flp_view *view,
                     const struct flp_resource_row *root)
{
    size_t depth = 0;
    for (const struct flp_resource_row *row = root; row;) {
        if (flp_view_shows_resource(view, row->resource) &&
            flp_table_admits(table, flp_view_rows(view, MAX_TREE_ROWS))) {
            add_resource(table, row, depth);
            if (row->unlisted_ns > 0)
                add_unlisted(table, row->unlisted_ns, depth + 1);
        }
        if (row->first_dependency) {
            row = row->first_dependency;
            depth++;
            continue;
        }
        for (; row && !row->next_sibling; depth--)
            row = row->needed_by;
        row = row ? row->next_sibling : NULL;
    }
}

void flp_resources_print_tree(struct flp_page *page, const struct flp_resources *resources,
                              const struct flp_view *view)
{
    struct ranking roots = { .page = page };
    for (size_t i = 0; i < resources->rows.count; i++) {
        const struct flp_resource_row *row = &resources->rows.at[i];
        if (!row->needed_by)
            enter(&roots, row, FLP_MAX(row->ready_ns, FLP_MAX(row->load_ns, row->deploy_total_ns)));
    }
    flp_array_sort(&roots.rows, by_weight);
    struct flp_table table = FLP_TABLE(page, resource_columns);
    table.is_in_order = true;
    for (size_t i = 0; i < roots.rows.count; i++)
        add_tree(&table, view, roots.rows.at[i].row);
    flp_table_print(&table);
    free(roots.rows.at);
}

static void print_types(struct flp_page *page, const struct flp_resources *resources,
                        const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "type", FLP_TEXT }, { "resources", 0 }, { "failed", FLP_IF_KNOWN }, { "load", 0 },
        { "wait", 0 },        { "deploy", 0 },    { "with deps", 0 },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < resources->types.count; i++) {
        if (!flp_table_admits(&table, flp_view_rows(view, MAX_ROWS)))
            continue;
        const struct flp_type_row *row = &resources->types.at[i];
        flp_table_text(&table, "%s", row->type ? row->type : "(unknown)");
        flp_table_count(&table, row->resources);
        flp_table_text(&table, "%s", row->failed ? flp_show_count(row->failed).text : "");
        flp_table_ns(&table, row->load_ns);
        flp_table_ns(&table, row->wait_ns);
        flp_table_ns(&table, row->deploy_self_ns);
        flp_table_ns(&table, row->deploy_total_ns);
    }
    flp_table_print(&table);
}

static void add_steps(struct flp_table *table, uint64_t count, int64_t ns)
{
    if (count)
        flp_table_text(table, "%s in %s", flp_show_count(count).text, flp_show_ns(ns).text);
    else
        flp_table_text(table, "0");
}

static void print_iterations(struct flp_page *page, const struct flp_resources *resources,
                             const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "iteration", FLP_TEXT },
        { "length", 0 },
        { "held up", 0 },
        { "sync loads", 0 },
        { "stalls", 0 },
        { "deployments", 0 },
        { "not in the trace", FLP_OPTIONAL | FLP_IF_KNOWN },
    };
    struct ranking ranking = { .page = page };
    for (size_t i = 0; i < resources->iterations.count; i++)
        enter(&ranking, &resources->iterations.at[i], resources->iterations.at[i].cost_ns);
    flp_array_sort(&ranking.rows, by_weight);
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < ranking.rows.count; i++) {
        if (!flp_table_admits(&table, flp_view_rows(view, MAX_ROWS)))
            continue;
        const struct flp_iteration_row *row = ranking.rows.at[i].row;
        add_iteration(&table, row->context);
        flp_table_ns(&table, row->context ? flp_context_length(row->context) : FLP_UNKNOWN);
        flp_table_ns(&table, row->cost_ns);
        add_steps(&table, row->loads, row->load_ns);
        add_steps(&table, row->stalls, row->stall_ns);
        add_steps(&table, row->deployments, row->deploy_ns);
        flp_table_ns(&table, row->unlisted_ns ? row->unlisted_ns : FLP_UNKNOWN);
    }
    flp_table_print(&table);
    free(ranking.rows.at);
}

static void print_holdups(struct flp_page *page, const struct flp_resources *resources,
                          const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "main thread held by", FLP_TEXT },
        { "in a", FLP_TEXT },
        { "for", 0 },
        { "iteration", 0 },
    };
    static const char *const steps[] = {
        [FLP_ROLE_LOAD] = "sync load", [FLP_ROLE_DEPLOY] = "deployment", [FLP_ROLE_STALL] = "stall"
    };
    struct ranking ranking = { .page = page };
    for (size_t i = 0; i < resources->iterations.count; i++) {
        const struct flp_iteration_row *row = &resources->iterations.at[i];
        for (size_t n = 0; n < row->holdups.count; n++)
            enter(&ranking, &row->holdups.at[n], row->holdups.at[n].context->own_ns);
    }
    flp_array_sort(&ranking.rows, by_weight);
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < ranking.rows.count; i++) {
        if (!flp_table_admits(&table, flp_view_rows(view, MAX_ROWS)))
            continue;
        const struct flp_holdup *holdup = ranking.rows.at[i].row;
        flp_table_text(&table, "%s", flp_url_label(holdup->url));
        flp_table_text(&table, "%s", steps[holdup->context->role]);
        flp_table_ns(&table, holdup->context->own_ns);
        add_iteration(&table, holdup->context->in_iteration);
    }
    flp_table_print(&table);
    free(ranking.rows.at);
}

static void print_reloads(struct flp_page *page, const struct flp_resources *resources,
                          const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "loaded again", FLP_TEXT },
        { "loads", 0 },
        { "extra time", 0 },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < resources->reloads.count; i++) {
        if (!flp_table_admits(&table, flp_view_rows(view, MAX_ROWS)))
            continue;
        const struct flp_reload_row *row = &resources->reloads.at[i];
        flp_table_text(&table, "%s", row->url);
        flp_table_count(&table, row->loads);
        flp_table_ns(&table, row->again_ns);
    }
    flp_table_print(&table);
}

static void print_loaders(struct flp_page *page, const struct flp_resources *resources,
                          const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "loader", FLP_TEXT },
        { "loads", 0 },
        { "busy", 0 },
        { "use", 0 },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < resources->loaders.count; i++) {
        if (!flp_table_admits(&table, flp_view_rows(view, MAX_ROWS)))
            continue;
        const struct flp_loader_row *row = &resources->loaders.at[i];
        flp_table_text(&table, "%s", row->thread);
        flp_table_count(&table, row->loads);
        flp_table_ns(&table, row->busy_ns);
        flp_table_figure(&table, flp_show_percent(flp_loader_use(resources, row)));
    }
    flp_table_print(&table);
}

void flp_resources_print_sums(struct flp_page *page, const struct flp_resources *resources,
                              const struct flp_view *view)
{
    print_types(page, resources, view);
    print_iterations(page, resources, view);
    print_holdups(page, resources, view);
    print_reloads(page, resources, view);
    print_loaders(page, resources, view);
}

void flp_resources_print(struct flp_page *page, const struct flp_resources *resources,
                         const struct flp_view *view)
{
    flp_resources_say_verdict(page, resources);
    if (resources->rows.count || resources->iterations.count) {
        flp_resources_print_tree(page, resources, view);
        flp_resources_print_sums(page, resources, view);
    }
    flp_resources_say_health(page, resources, view);
}
