/* Graphviz DOT: stages as boxes, streams between them, and scopes as clusters. */
#include "formats/dot/writer.h"

#include "formats/dot/job.h"
#include "formats/dot/text.h"
#include "model/graph.h"
#include "model/labels.h"

#include <inttypes.h>

#define MAX_CLUSTER_DEPTH 16

struct writer {
    struct flp_writer base;
    const struct flp_export *export;
    struct flp_graph graph;
    struct flp_job job; /* takes an execution trace instead */
};

/* A node, and the scope that it is drawn in. */
struct member {
    const char *scope;
    uint32_t id;
};

struct drawing {
    FILE *out;
    const struct flp_graph *graph;
    const struct flp_name *names;
    struct flp_labels labels;
    uint64_t most_self_ns;
    size_t clusters;
};

static bool put_drops(FILE *out, const struct flp_graph_node *node)
{
    bool any = false;
    for (uint32_t reason = 0; reason < FLP_COUNT(node->drops); reason++) {
        if (node->drops[reason])
            fprintf(out, "\\n%" PRIu64 " dropped (%s)", node->drops[reason],
                    flp_drop_reason_name(reason));
        any |= node->drops[reason] != 0;
    }
    return any;
}

static void put_figures(FILE *out, const struct flp_name *name, const struct flp_graph_node *node)
{
    if (*name->type && strcmp(name->type, name->name) != 0) {
        fputs("\\n", out);
        flp_dot_put_text(out, flp_bytes_of(name->type), DOT_MAX_LABEL_BYTES);
    }
    if (name->traits.capacity)
        fprintf(out, "\\nholds %" PRIu64, name->traits.capacity);
    const uint64_t timed_calls = node->calls - node->untimed_calls;
    if (timed_calls) {
        flp_dot_put_count(out, "\\n", timed_calls, "call");
        flp_dot_put_duration(out, ", ", node->self_ns, "self");
    }
    if (timed_calls > 1)
        flp_dot_put_duration(out, "\\n", node->self_ns / timed_calls, "each");
    if (node->untimed_calls)
        flp_dot_put_count(out, "\\n", node->untimed_calls, "untimed call");
    if (node->born)
        fprintf(out, "\\n%" PRIu64 " born", node->born);
    if (node->arrived)
        fprintf(out, "\\n%" PRIu64 " arrived", node->arrived);
}

/* Whether it is a stream whose scope is the very stage that it feeds. That needs no saying. */
static bool is_input(const struct flp_name *names, uint32_t id)
{
    return names[id].kind == FLP_NAME_STREAM && names[id].traits.to &&
           flp_name_answers_to(&names[names[id].traits.to], names[id].scope);
}

/* A stage is the more orange the more time it takes, and whatever drops has a red outline. */
static void put_node(const struct drawing *drawing, uint32_t id, int depth)
{
    FILE *out = drawing->out;
    const struct flp_graph_node *node = &drawing->graph->nodes.at[id];
    const struct flp_bytes label = flp_bytes_of(
        is_input(drawing->names, id) ? drawing->names[id].name : drawing->labels.at[id]);
    fprintf(out, "%*sn%" PRIu32 " [label=\"", 2 * depth + 2, "", id);
    flp_dot_put_text(out, label, DOT_MAX_LABEL_BYTES);
    put_figures(out, &drawing->names[id], node);
    fputs(put_drops(out, node) ? "\", color=red3, penwidth=2" : "\"", out);
    if (label.size > DOT_MAX_LABEL_BYTES) {
        fputs(", tooltip=\"", out);
        flp_dot_put_text(out, label, DOT_MAX_TOOLTIP_BYTES);
        putc('"', out);
    }
    if (drawing->names[id].kind == FLP_NAME_STREAM)
        fputs(", style=\"rounded,filled\", fillcolor=aliceblue, fontsize=10", out);
    else if (node->self_ns)
        fprintf(out, ", fillcolor=\"0.08 %.2f 1\"",
                0.7 * (double)node->self_ns / (double)drawing->most_self_ns);
    fputs("];\n", out);
}

/* Keeps a scope's members together: "a", "a/b", and only then "a.b". */
static int by_scope(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    const char *x = a->scope, *y = b->scope;
    for (; *x && *x == *y; x++)
        y++;
    if (*x == *y)
        return FLP_COMPARE(a->id, b->id);
    return FLP_COMPARE(*x == '/' ? 1 : 2 * (uint8_t)*x, *y == '/' ? 1 : 2 * (uint8_t)*y);
}

/* The length of the scope's leading parts that all the members share. */
static size_t shared_length(const struct member *members, size_t count, size_t offset)
{
    const char *first = members[0].scope, *last = members[count - 1].scope;
    for (size_t i = offset;; i++) {
        const bool both_part = (!first[i] || first[i] == '/') && (!last[i] || last[i] == '/');
        if (both_part && (!first[i] || !last[i]))
            return i;
        if (first[i] != last[i])
            return offset;
        offset = both_part ? i : offset;
    }
}

/* Whether the scope goes on, after `offset`, with the part that `leader`'s has up to `end`. */
static bool is_within(const char *scope, const char *leader, size_t offset, size_t end)
{
    return strncmp(scope + offset, leader + offset, end - offset) == 0 &&
           (!scope[end] || scope[end] == '/');
}

/* The members are sorted by scope, and share its first `offset` bytes. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_CLUSTER_DEPTH
static void put_scope(struct drawing *drawing, const struct member *members, size_t count,
                      size_t offset, int depth)
{
    for (size_t first = 0, next = 1; first < count; first = next++) {
        const char *scope = members[first].scope;
        if (!scope[offset] || depth == MAX_CLUSTER_DEPTH) {
            put_node(drawing, members[first].id, depth);
            continue;
        }
        const size_t start = offset + (scope[offset] == '/');
        size_t end = start + strcspn(scope + start, "/");
        while (next < count && is_within(members[next].scope, scope, offset, end))
            next++;
        end = shared_length(members + first, next - first, end);
        fprintf(drawing->out, "%*ssubgraph cluster%zu { label=\"", 2 * depth + 2, "",
                drawing->clusters++);
        flp_dot_put_text(drawing->out,
                         (struct flp_bytes){ (const uint8_t *)scope + start, end - start },
                         DOT_MAX_LABEL_BYTES);
        fputs("\";\n", drawing->out);
        put_scope(drawing, members + first, next - first, end, depth + 1);
        fprintf(drawing->out, "%*s}\n", 2 * depth + 2, "");
    }
}

static bool put_nodes(struct drawing *drawing)
{
    const struct flp_graph *graph = drawing->graph;
    struct member *shown = calloc(graph->nodes.count, sizeof *shown);
    if (!shown)
        return false;
    size_t count = 0;
    for (uint32_t id = 0; id < graph->nodes.count; id++) {
        const uint32_t host = is_input(drawing->names, id) ? drawing->names[id].traits.to : id;
        if (graph->nodes.at[id].shown)
            shown[count++] = (struct member){ drawing->names[host].scope, id };
        drawing->most_self_ns = FLP_MAX(drawing->most_self_ns, graph->nodes.at[id].self_ns);
    }
    flp_sort(shown, count, sizeof *shown, by_scope);
    put_scope(drawing, shown, count, 0, 0);
    free(shown);
    return true;
}

static void put_edge(const struct drawing *drawing, const struct flp_graph_edge *edge)
{
    FILE *out = drawing->out;
    const bool leads_back = drawing->names[edge->from].traits.flags & FLP_NAME_BACK_EDGE;
    fprintf(out, "  n%" PRIu32 " -> n%" PRIu32 " [label=\"", edge->from, edge->to);
    if (edge->kind != FLP_EDGE_DECLARED)
        flp_dot_put_count(out, " ", edge->count, edge->kind == FLP_EDGE_CALLS ? "call" : "item");
    putc('"', out);
    if (edge->kind == FLP_EDGE_DECLARED)
        fputs(", color=gray50", out);
    else if (edge->kind == FLP_EDGE_CALLS)
        fputs(", arrowhead=empty", out);
    fputs(leads_back ? ", style=dashed, constraint=false];\n" : "];\n", out);
}

/* Calls fan out widely and their names are long, which fits better from left to right. */
static bool is_mostly_calls(const struct flp_graph *graph)
{
    size_t calls = 0;
    for (size_t i = 0; i < graph->edges.count; i++)
        calls += graph->edges.at[i].kind == FLP_EDGE_CALLS;
    return 2 * calls >= graph->edges.count;
}

static bool put_graph(struct drawing *drawing)
{
    const struct flp_graph *graph = drawing->graph;
    flp_dot_begin(drawing->out, &graph->catalog->metadata);
    if (is_mostly_calls(graph))
        fputs("  graph [rankdir=LR];\n", drawing->out);
    if (!put_nodes(drawing))
        return false;
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct flp_graph_edge *edge = &graph->edges.at[i];
        if (graph->nodes.at[edge->from].shown && graph->nodes.at[edge->to].shown &&
            flp_graph_shows_edge(graph, edge))
            put_edge(drawing, edge);
    }
    if (graph->left_out) {
        flp_dot_put_count(drawing->out, "  label=\"Not shown: ", graph->left_out, "shorter stage");
        fputs("\";\n", drawing->out);
    }
    fputs("}\n", drawing->out);
    return true;
}

static enum flp_status finish(struct flp_writer *base, struct flp_error *err)
{
    struct writer *self = (struct writer *)base;
    const struct flp_catalog *catalog = self->export->catalog;
    if (self->job.nodes.count) {
        const enum flp_status status = flp_job_finish(&self->job, err);
        return status == FLP_OK ? flp_dot_draw_job(&self->job, self->export, err) : status;
    }
    struct drawing drawing = { self->export->out, &self->graph, catalog->names.at, { 0 }, 0, 0 };
    const bool ok = flp_graph_finish(&self->graph) &&
                    flp_labels_make(&drawing.labels, catalog, err) == FLP_OK && put_graph(&drawing);
    flp_labels_free(&drawing.labels);
    return ok ? FLP_OK : flp_fail_memory(err);
}

static enum flp_status on_events(struct flp_consumer *consumer, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct writer *self = (struct writer *)consumer;
    if (flp_catalog_is_execution(self->export->catalog))
        return flp_consume(&self->job.consumer, events, count, err);
    for (size_t i = 0; i < count; i++)
        if (!flp_graph_take(&self->graph, &events[i]))
            return flp_fail_memory(err);
    return FLP_OK;
}

static enum flp_status on_watermark(struct flp_consumer *consumer, int64_t time,
                                    struct flp_error *err)
{
    (void)err;
    flp_walk_reach(&((struct writer *)consumer)->graph.tree.walk, time);
    return FLP_OK;
}

static void free_writer(struct flp_writer *base)
{
    flp_graph_free(&((struct writer *)base)->graph);
    flp_job_free(&((struct writer *)base)->job);
    free(base);
}

static struct flp_writer *open_writer(const struct flp_export *export)
{
    struct writer *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    self->base = (struct flp_writer){
        { .events = on_events, .watermark = on_watermark, .ignores_attributes = true },
        finish,
        free_writer,
    };
    self->export = export;
    flp_graph_init(&self->graph, export->catalog);
    flp_job_init(&self->job, export->catalog);
    return &self->base;
}

const struct flp_exporter flp_dot_exporter = {
    .name = "dot",
    .suffixes = ".dot .gv",
    .purpose = "the graph of a pipeline or of a job's nodes, for Graphviz",
    .is_text = true,
    .open = open_writer,
};
