#include "formats/chakra/export_graph.h"

#include <stdlib.h>

uint32_t flp_et_add_piece(struct et_flat_graph *graph, struct et_piece piece)
{
    graph->failed |= graph->pieces.count == ET_NO_PIECE - 1 ||
                     !flp_array_reserve(&graph->pieces, graph->pieces.count + 1);
    if (graph->failed)
        return ET_NO_PIECE;
    graph->pieces.at[graph->pieces.count] = piece;
    return (uint32_t)graph->pieces.count++;
}

void flp_et_add_edge(struct et_flat_graph *graph, uint32_t from, uint32_t to,
                     enum et_edge_kind kind)
{
    if (from == ET_NO_PIECE || to == ET_NO_PIECE || from == to)
        return;
    struct et_edge *edge = graph->edges.count < UINT32_MAX ? flp_array_push(&graph->edges) : NULL;
    graph->failed |= !edge;
    if (edge) {
        *edge = (struct et_edge){ from, graph->pieces.at[to].edges, kind };
        graph->pieces.at[to].edges = (uint32_t)graph->edges.count;
    }
}

void flp_et_flat_graph_free(struct et_flat_graph *graph)
{
    free(graph->pieces.at);
    free(graph->edges.at);
    flp_et_kept_attributes_free(&graph->kept);
}
