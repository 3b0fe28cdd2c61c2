/* Carries the terms of each exchange from the operators that asked for it to the kernel or the
 * worker that did it. */
#include "formats/pytorch/run.h"

#define MAX_DEPTH 4 /* from one talking node up to the next */
#define MAX_UNSERVED 1024

struct talker {
    uint64_t asked; /* twice its id; for a kernel, just after its launch */
    uint32_t row;
};

struct gathering {
    struct flp_pt_run *run;
    /* Requests that have led to no exchange yet, each by its innermost row, oldest first. */
    uint32_t unserved[MAX_UNSERVED];
    size_t count;
};

static uint32_t talker_above(const struct flp_pt_run *run, uint32_t row)
{
    for (int depth = 0; depth < MAX_DEPTH; depth++) {
        row = run->nodes.at[row].parent;
        if (row == FLP_PT_NONE ||
            (run->nodes.at[row].role != FLP_NODE_EXCHANGE && flp_pt_talk(run, row)))
            return row;
    }
    return FLP_PT_NONE;
}

static uint32_t take_unserved(struct gathering *self, size_t at)
{
    const uint32_t row = self->unserved[at];
    self->count--;
    memmove(self->unserved + at, self->unserved + at + 1, (self->count - at) * sizeof row);
    return row;
}

static bool serve(struct gathering *self, uint32_t row)
{
    for (size_t at = self->count; row != FLP_PT_NONE && at-- > 0;) {
        if (self->unserved[at] == row) {
            take_unserved(self, at);
            return true;
        }
    }
    return false;
}

/* The inner of two knows better, but NCCL's range shows only the first of several inputs. */
static void inherit(struct flp_pt_run *run, uint32_t row, uint32_t outer)
{
    struct flp_pt_terms *terms = &flp_pt_talk(run, row)->terms;
    struct flp_pt_terms *around = &flp_pt_talk(run, outer)->terms;
    around->is_wait = false;
    if (flp_pt_meaning_of(run, outer) == FLP_PT_PARAMETERS && around->bytes > 0 &&
        flp_pt_meaning_of(run, row) == FLP_PT_NCCL_LAUNCH)
        terms->bytes = around->bytes;
    flp_pt_fill_terms(terms, around);
}

static void take_request(struct gathering *self, uint32_t row)
{
    struct flp_pt_run *run = self->run;
    struct flp_pt_terms *terms = &flp_pt_talk(run, row)->terms;
    const uint32_t outer = talker_above(run, row);
    /* Where no operation is named, a wait is the one with no other around it or in it. */
    terms->is_wait |= outer == FLP_PT_NONE && terms->operation == FLP_UNKNOWN_OPERATION &&
                      flp_pt_meaning_of(run, row) == FLP_PT_PARAMETERS;
    if (terms->is_wait)
        return;
    if (outer != FLP_PT_NONE)
        inherit(run, row, outer);
    serve(self, outer);
    if (self->count == MAX_UNSERVED)
        take_unserved(self, 0);
    if (terms->operation != FLP_UNKNOWN_OPERATION)
        self->unserved[self->count++] = row;
}

/* A worker takes the requests in turn. A send or a receive begins inside its own. */
static void take_host_exchange(struct gathering *self, uint32_t row)
{
    struct flp_pt_run *run = self->run;
    struct flp_pt_talk *talk = flp_pt_talk(run, row);
    const uint32_t outer = talker_above(run, row);
    if (outer != FLP_PT_NONE && flp_pt_talk(run, outer)->terms.operation == talk->terms.operation &&
        serve(self, outer))
        talk->request = outer;
    for (size_t at = 0; talk->request == FLP_PT_NONE && at < self->count; at++)
        if (flp_pt_meaning_of(run, self->unserved[at]) != FLP_PT_NCCL_LAUNCH &&
            flp_pt_talk(run, self->unserved[at])->terms.operation == talk->terms.operation)
            talk->request = take_unserved(self, at);
    if (talk->request == FLP_PT_NONE)
        return;
    inherit(run, row, talk->request);
    const bool is_inside = talk->request == run->nodes.at[row].parent;
    if (!is_inside || flp_pt_is_detached(run, row))
        flp_pt_link(run, row, talk->request, FLP_LINK_LAUNCH | (is_inside ? 0 : FLP_LINK_INFERRED));
}

/* batch_isend_irecv asks for several messages, and then launches one kernel for them all. The
 * kernel stands for the first receive, which is what keeps it running, or else the first send. */
static void take_batch(struct gathering *self, uint32_t kernel, uint32_t rank)
{
    struct flp_pt_run *run = self->run;
    size_t first = self->count;
    while (first > 0 &&
           flp_operation_is_message(flp_pt_talk(run, self->unserved[first - 1])->terms.operation))
        first--;
    if (first == self->count)
        return;
    size_t chosen = first;
    for (size_t at = self->count; at-- > first;)
        if (flp_pt_talk(run, self->unserved[at])->terms.operation == FLP_RECEIVE)
            chosen = at;
    struct flp_pt_talk *talk = flp_pt_talk(run, kernel);
    talk->terms = flp_pt_talk(run, take_unserved(self, chosen))->terms;
    for (size_t at = first; at < self->count; at++) {
        talk->next_in_batch = self->unserved[at];
        talk = flp_pt_talk(run, self->unserved[at]);
        talk->id_in_batch = ++run->last_ids.at[rank];
    }
    self->count = first;
}

static void take_kernel(struct gathering *self, uint32_t row, uint32_t rank)
{
    struct flp_pt_run *run = self->run;
    struct flp_pt_terms *terms = &flp_pt_talk(run, row)->terms;
    const uint32_t outer = talker_above(run, row);
    if (outer != FLP_PT_NONE)
        inherit(run, row, outer);
    serve(self, outer);
    if (terms->operation == FLP_UNKNOWN_OPERATION)
        terms->operation = flp_pt_operation_named(flp_te_text(&run->te, run->te.rows.name[row]));
    if (terms->operation == FLP_UNKNOWN_OPERATION)
        take_batch(self, row, rank);
}

/* With no kernel to be had, the innermost operator of each request stands for the exchange. */
static void stand_in(struct gathering *self, size_t keep)
{
    while (self->count > keep) {
        const uint32_t row = take_unserved(self, 0);
        if (flp_pt_meaning_of(self->run, row) != FLP_PT_REQUEST)
            self->run->nodes.at[row].role = FLP_NODE_EXCHANGE;
    }
}

static int by_asking(const void *left, const void *right)
{
    const struct talker *a = left, *b = right;
    return a->asked != b->asked ? FLP_COMPARE(a->asked, b->asked) : FLP_COMPARE(a->row, b->row);
}

void flp_pt_gather_terms(struct flp_pt_run *run, const struct flp_pt_trace *trace)
{
    FLP_ARRAY(struct talker) talkers = { 0 };
    for (size_t i = 0; run->talks.count && i < trace->nodes.count; i++) {
        const uint32_t row = trace->nodes.at[i];
        const struct flp_pt_node *node = &run->nodes.at[row];
        if (!flp_pt_is_communication(flp_pt_meaning_of(run, row)) ||
            !(flp_pt_is_operator(flp_pt_category_of(run, row)) || node->role == FLP_NODE_EXCHANGE))
            continue;
        const bool is_launched =
            flp_pt_is_on_device(flp_pt_category_of(run, row)) && node->parent != FLP_PT_NONE;
        const uint64_t id = is_launched ? run->nodes.at[node->parent].id : node->id;
        flp_pt_append(run, &talkers, (struct talker){ 2 * id + is_launched, row });
    }
    flp_array_sort(&talkers, by_asking);
    struct gathering self = { .run = run };
    for (size_t i = 0; i < talkers.count; i++) {
        const uint32_t row = talkers.at[i].row;
        if (flp_pt_is_on_device(flp_pt_category_of(run, row)))
            take_kernel(&self, row, trace->rank);
        else if (run->nodes.at[row].role == FLP_NODE_EXCHANGE)
            take_host_exchange(&self, row);
        else
            take_request(&self, row);
        if (run->overview.is_untimed)
            stand_in(&self, MAX_UNSERVED - 1);
    }
    if (run->overview.is_untimed)
        stand_in(&self, 0);
    free(talkers.at);
}
