/* Graphviz DOT: a job's nodes as boxes, its ranks as clusters, and each kind of dependency in a
 * style of its own. */
#include "formats/dot/job.h"

#include "base/units.h"
#include "formats/dot/sketch.h"
#include "formats/dot/text.h"

#include <inttypes.h>

#define DEFAULT_MOST_NODES 1000

struct drawing {
    FILE *out;
    const struct flp_job *job;
    struct dot_sketch sketch;
};

static const struct {
    const char *name, *look, *attributes;
} arrow_kinds[DOT_ARROW_KINDS] = {
    [FLP_LINK_DATA] = { "data", "solid", "" },
    [FLP_LINK_CONTROL] = { "control", "dashed", ", style=dashed" },
    [FLP_LINK_ORDER] = { "order", "dotted", ", style=dotted" },
    [FLP_LINK_LAUNCH] = { "launch", "green", ", color=green4" },
    [FLP_LINK_AWAIT] = { "await", "blue", ", color=blue" },
    [DOT_FOLLOWS] = { "next", "grey", ", color=gray50" },
    [DOT_CALLS] = { "call", "hollow head", ", color=gray50, arrowhead=empty" },
};

static void put_exchange(FILE *out, const struct flp_exchange *exchange)
{
    fprintf(out, "\\n%s", flp_operation_name(exchange->operation));
    if (flp_operation_is_message(exchange->operation) && exchange->peer != FLP_UNKNOWN)
        fprintf(out, " %s rank %" PRId64, exchange->operation == FLP_SEND ? "to" : "from",
                exchange->peer);
    if (exchange->bytes != FLP_UNKNOWN)
        fprintf(out, ", %s", flp_show_bytes((uint64_t)exchange->bytes).text);
}

static void put_figures(const struct drawing *drawing, const struct dot_box *box)
{
    const struct flp_node *node = &drawing->job->nodes.at[box->node];
    const bool is_untimed = box->self_ns == 0 && node->flags & FLP_NODE_UNTIMED;
    if (drawing->sketch.is_folded)
        flp_dot_put_count(drawing->out, "\\n", box->nodes, "node");
    else
        fprintf(drawing->out, "\\nid %" PRIu64, node->id);
    if (!is_untimed && drawing->job->times != FLP_TIMES_NONE)
        flp_dot_put_duration(drawing->out, ", ", box->self_ns, "self");
    if (!drawing->sketch.is_folded && node->exchange != FLP_NO_NODE)
        put_exchange(drawing->out, &drawing->job->exchanges.at[node->exchange]);
}

static const char *colour_of(const struct flp_job *job, uint32_t node)
{
    const uint32_t role = job->nodes.at[node].role;
    return role == FLP_NODE_EXCHANGE                               ? "lightblue"
           : role == FLP_NODE_MEMORY                               ? "khaki"
           : role == FLP_NODE_NOTE || flp_node_role_is_range(role) ? "gray93"
           : flp_job_is_on_device(job, node)                       ? "palegreen"
                                                                   : "white";
}

static void put_box(const struct drawing *drawing, const struct dot_box *box)
{
    FILE *out = drawing->out;
    const struct flp_job *job = drawing->job;
    const struct flp_bytes name =
        flp_bytes_of(job->catalog->names.at[job->nodes.at[box->node].stage].name);
    fprintf(out, "    n%td [label=\"", box - drawing->sketch.boxes.at);
    flp_dot_put_text(out, name, DOT_MAX_LABEL_BYTES);
    put_figures(drawing, box);
    if (name.size > DOT_MAX_LABEL_BYTES) {
        fputs("\", tooltip=\"", out);
        flp_dot_put_text(out, name, DOT_MAX_TOOLTIP_BYTES);
    }
    fprintf(out, "\", fillcolor=%s];\n", colour_of(job, box->node));
}

static int by_rank(const void *left, const void *right)
{
    const struct dot_box *a = *(struct dot_box *const *)left, *b = *(struct dot_box *const *)right;
    return a->rank != b->rank ? FLP_COMPARE(a->rank, b->rank) : FLP_COMPARE(a, b);
}

static bool put_ranks(const struct drawing *drawing)
{
    const struct dot_box **shown = calloc(drawing->sketch.boxes.count, sizeof *shown);
    if (!shown)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < drawing->sketch.boxes.count; i++)
        if (drawing->sketch.boxes.at[i].shown)
            shown[count++] = &drawing->sketch.boxes.at[i];
    flp_sort(shown, count, sizeof *shown, by_rank);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || shown[i]->rank != shown[i - 1]->rank)
            fprintf(drawing->out, "  subgraph cluster%" PRIu32 " { label=\"rank %" PRIu32 "\";\n",
                    shown[i]->rank, shown[i]->rank);
        put_box(drawing, shown[i]);
        if (i + 1 == count || shown[i]->rank != shown[i + 1]->rank)
            fputs("  }\n", drawing->out);
    }
    free(shown);
    return true;
}

/* `dependency` is for programs, as in the GraphML of Chakra's visualizer. */
static void put_arrow(const struct drawing *drawing, const struct dot_arrow *arrow)
{
    FILE *out = drawing->out;
    const struct dot_box *to = &drawing->sketch.boxes.at[arrow->to];
    if (arrow->from == FLP_NO_NODE) {
        char stub[48];
        snprintf(stub, sizeof stub, "missing%" PRIu32 "_%" PRIu64, to->rank, arrow->id);
        fprintf(out, "  %s [label=\"no node %" PRIu64 "\", color=red3, fontcolor=red3];\n  %s",
                stub, arrow->id, stub);
    } else {
        fprintf(out, "  n%" PRIu32, arrow->from);
    }
    fprintf(out, " -> n%" PRIu32 " [dependency=%s%s", arrow->to, arrow_kinds[arrow->kind].name,
            arrow_kinds[arrow->kind].attributes);
    if (arrow->count > 1)
        fprintf(out, ", label=\" %" PRIu64 "\"", arrow->count);
    fputs("];\n", out);
}

static void put_folding(const struct drawing *drawing)
{
    FILE *out = drawing->out;
    const struct dot_sketch *sketch = &drawing->sketch;
    fprintf(out,
            "%zu nodes and %zu edges are too many to draw, so each box stands for all the nodes of "
            "one name.\\l",
            drawing->job->nodes.count, drawing->job->links.count);
    flp_dot_put_count(out, "Not shown: ", drawing->job->ranks.count - sketch->ranks_shown,
                      "later rank");
    flp_dot_put_count(out, ", ", sketch->boxes_left_out, "shorter name");
    flp_dot_put_count(out, ", ", sketch->arrows_left_out, "rarer arrow");
    fputs(". To see single nodes, give --from and --to-time, or --nodes.\\l", out);
}

static void put_caption(const struct drawing *drawing)
{
    bool is_used[DOT_ARROW_KINDS] = { 0 };
    for (size_t i = 0; i < drawing->sketch.arrows.count; i++)
        is_used[drawing->sketch.arrows.at[i].kind] = true;
    fputs("  labelloc=t; label=\"", drawing->out);
    if (drawing->sketch.is_folded)
        put_folding(drawing);
    for (size_t kind = 0; kind < DOT_ARROW_KINDS; kind++)
        if (is_used[kind])
            fprintf(drawing->out, "%s: %s   ", arrow_kinds[kind].look, arrow_kinds[kind].name);
    fputs("\\l\";\n", drawing->out);
}

enum flp_status flp_dot_draw_job(const struct flp_job *job, const struct flp_export *export,
                                 struct flp_error *err)
{
    struct drawing drawing = { .out = export->out, .job = job };
    flp_dot_begin(drawing.out, &job->catalog->metadata);
    const bool ok = flp_dot_sketch(&drawing.sketch, job,
                                   export->most_nodes ? export->most_nodes : DEFAULT_MOST_NODES) &&
                    put_ranks(&drawing);
    for (size_t i = 0; ok && i < drawing.sketch.arrows.count; i++)
        put_arrow(&drawing, &drawing.sketch.arrows.at[i]);
    put_caption(&drawing);
    fputs("}\n", drawing.out);
    flp_dot_sketch_free(&drawing.sketch);
    return ok ? FLP_OK : flp_fail_memory(err);
}
