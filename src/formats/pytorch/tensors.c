/* Links each operator to those that last wrote its inputs. */
#include "formats/pytorch/run.h"

struct place {
    uint32_t last;   /* the last node that it calls, however deeply; or itself */
    uint32_t reader; /* the last node that was linked to it, plus one */
};

struct flow {
    struct flp_pt_run *run;
    const struct flp_pt_host *host;
    struct place *places;   /* by node */
    struct flp_map writers; /* by tensor: a node */
};

static void read_inputs(struct flow *flow, uint32_t index)
{
    const struct flp_pt_host_node *nodes = flow->host->nodes.at, *node = &nodes[index];
    for (size_t i = 0; node->row != FLP_PT_NONE && i < node->inputs; i++) {
        const struct flp_map_entry *entry =
            flp_map_find(&flow->writers, flow->host->tensors.at[node->first_tensor + i]);
        if (!entry || flow->places[entry->index].reader == index + 1)
            continue;
        flow->places[entry->index].reader = index + 1;
        flp_pt_follow(flow->run, node->row, nodes[entry->index].row, FLP_LINK_DATA);
    }
}

static void write_outputs(struct flow *flow, uint32_t index)
{
    const struct flp_pt_host_node *node = &flow->host->nodes.at[index];
    for (size_t i = 0; i < node->outputs; i++) {
        struct flp_map_entry *entry = flp_map_insert(
            &flow->writers, flow->host->tensors.at[node->first_tensor + node->inputs + i]);
        if (flp_pt_got(flow->run, entry))
            entry->index = index;
    }
}

/* An operator's outputs count from its end. So of those that return a tensor one to another, the
 * outermost is its writer, and none is linked to its own caller. */
void flp_pt_link_tensors(struct flp_pt_run *run, const struct flp_pt_host *host)
{
    const struct flp_pt_host_node *nodes = host->nodes.at;
    const uint32_t count = (uint32_t)host->nodes.count;
    struct flow flow = { run, host, .places = calloc((size_t)count + 1, sizeof *flow.places) };
    if (!flp_pt_got(run, flow.places))
        return;
    for (uint32_t i = count; i-- > 0;) {
        flow.places[i].last = FLP_MAX(flow.places[i].last, i);
        if (nodes[i].parent != FLP_PT_NONE)
            flow.places[nodes[i].parent].last =
                FLP_MAX(flow.places[nodes[i].parent].last, flow.places[i].last);
    }
    for (uint32_t i = 0; i < count; i++) {
        read_inputs(&flow, i);
        for (uint32_t at = i; at != FLP_PT_NONE && flow.places[at].last == i; at = nodes[at].parent)
            write_outputs(&flow, at);
    }
    free(flow.places);
    flp_map_free(&flow.writers);
}
