/* Tells the model that a span is a node, with its links and facts. */
#include "formats/pytorch/run.h"
#include "formats/trace_event/outlet.h"

static void emit(struct flp_te_outlet *outlet, uint32_t row, enum flp_event_kind kind,
                 uint32_t subject, uint64_t value, uint32_t detail)
{
    const struct flp_spans *rows = &outlet->run->rows;
    struct flp_event *event =
        flp_te_emit(outlet, kind, rows->start[row], rows->track[row], subject);
    event->value = value;
    event->detail = detail;
}

static void emit_figure(struct flp_te_outlet *outlet, uint32_t row, enum flp_fact fact,
                        int64_t figure)
{
    if (figure != FLP_UNKNOWN)
        emit(outlet, row, FLP_EVENT_FACT, 0, (uint64_t)figure, fact);
}

static void emit_facts(struct flp_te_outlet *outlet, uint32_t row, const struct flp_pt_talk *talk)
{
    const struct flp_pt_terms *terms = &talk->terms;
    if (terms->operation != FLP_UNKNOWN_OPERATION)
        emit_figure(outlet, row, FLP_FACT_OPERATION, terms->operation);
    emit_figure(outlet, row, FLP_FACT_BYTES, terms->bytes);
    if (talk->group)
        emit(outlet, row, FLP_EVENT_FACT, flp_te_name(outlet, talk->group, FLP_TE_AS_KEY), 0,
             FLP_FACT_GROUP);
    if (flp_operation_is_message(terms->operation)) {
        emit_figure(outlet, row, FLP_FACT_PEER, terms->peer);
        emit_figure(outlet, row, FLP_FACT_TAG, terms->tag);
    }
}

/* An exchange is one message, so each further one in the kernel's batch gets a node of its own.
 * Nothing tells how long it took. */
static void emit_batch(struct flp_te_outlet *outlet, uint32_t kernel,
                       const struct flp_pt_talk *talk)
{
    struct flp_pt_run *run = (struct flp_pt_run *)outlet->run;
    while (talk->next_in_batch != FLP_PT_NONE) {
        talk = flp_pt_talk(run, talk->next_in_batch);
        const uint32_t name = flp_pt_symbol(run, flp_bytes_of("(batched message)"));
        emit(outlet, kernel, FLP_EVENT_UNTIMED, flp_te_name(outlet, name, FLP_TE_AS_STAGE),
             FLP_KNOWN_START, FLP_SPAN_PROCESS);
        emit(outlet, kernel, FLP_EVENT_NODE, 0, talk->id_in_batch, FLP_NODE_EXCHANGE);
        emit(outlet, kernel, FLP_EVENT_LINK, 0, run->nodes.at[kernel].id, FLP_LINK_LAUNCH);
        emit_facts(outlet, kernel, talk);
    }
}

void flp_pt_describe(struct flp_te_outlet *outlet, uint32_t row)
{
    const struct flp_pt_run *run = (const struct flp_pt_run *)outlet->run;
    const struct flp_pt_node *node = &run->nodes.at[row];
    const struct flp_pt_talk *talk = node->role == FLP_NODE_EXCHANGE ? flp_pt_talk(run, row) : NULL;
    if (node->id)
        emit(outlet, row, FLP_EVENT_NODE, 0, node->id, node->role);
    for (uint32_t at = node->first_link; at; at = run->links.at[at].next)
        emit(outlet, row, FLP_EVENT_LINK, 0, run->nodes.at[run->links.at[at].row].id,
             run->links.at[at].kind);
    if (talk)
        emit_facts(outlet, row, talk);
    if (run->te.rows.data[row])
        flp_te_emit_attributes(outlet, row);
    if (talk)
        emit_batch(outlet, row, talk);
}
