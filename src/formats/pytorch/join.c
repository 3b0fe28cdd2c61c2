/* Finds each host node's row in a Kineto trace: by its record id, or else by lining up each
 * thread's names. */
#include "base/row_sort.h"
#include "formats/pytorch/align.h"
#include "formats/pytorch/run.h"

#define MAX_THREADS 64   /* of either trace, that are lined up */
#define MAX_STRETCHES 64 /* in one thread */
#define MIN_STRETCH 4    /* shorter ones agree by chance */

/* The operators of one thread in the order of their calls: host nodes, or rows. */
struct thread {
    FLP_ARRAY(uint32_t) members;
    FLP_ARRAY(uint32_t) names;
    uint32_t id;
    bool is_taken;
};

struct side {
    struct thread threads[MAX_THREADS];
    size_t count;
};

struct match {
    uint32_t node, row;
};

struct joining {
    struct flp_pt_run *run;
    struct flp_pt_host *host;
    FLP_ARRAY(uint32_t) nodes; /* that are still to be joined */
    FLP_ARRAY(uint32_t) rows;  /* the trace's operators */
    FLP_ARRAY(struct match) matches;
    uint32_t *table; /* for flp_pt_align() */
    bool heeds_sequences;
};

bool flp_pt_is_joinable(struct flp_pt_run *run, const struct flp_pt_host_node *node)
{
    const enum flp_pt_meaning meaning = flp_pt_meaning(run, node->name);
    return flp_pt_is_operator(node->category) && meaning != FLP_PT_MARKER &&
           meaning != FLP_PT_GROUP_LIST && meaning != FLP_PT_HOST_EXCHANGE;
}

void flp_pt_attach(struct flp_pt_run *run, struct flp_pt_host *host, uint32_t index, uint32_t row)
{
    struct flp_pt_host_node *node = &host->nodes.at[index];
    node->row = row;
    run->te.rows.data[row] =
        flp_te_chain_attributes(&run->te, node->attributes, run->te.rows.data[row]);
    if (node->terms)
        flp_pt_tell(run, row, &host->terms.at[node->terms - 1]);
}

static void match_by_record(struct joining *self)
{
    struct flp_pt_run *run = self->run;
    struct flp_map rows = { 0 };
    for (size_t i = 0; i < self->rows.count; i++) {
        const uint32_t row = self->rows.at[i], record = run->nodes.at[row].record;
        struct flp_map_entry *entry =
            record ? flp_map_insert(&rows, flp_map_pair(run->te.rows.name[row], record)) : NULL;
        if (record && flp_pt_got(run, entry))
            entry->index = row;
    }
    for (size_t i = 0; rows.count && i < self->nodes.count; i++) {
        const struct flp_pt_host_node *node = &self->host->nodes.at[self->nodes.at[i]];
        struct flp_map_entry *entry = flp_map_find(&rows, flp_map_pair(node->name, node->record));
        if (entry) {
            flp_pt_append(run, &self->matches,
                          (struct match){ self->nodes.at[i], (uint32_t)entry->index });
            flp_map_remove(&rows, entry);
        }
    }
    flp_map_free(&rows);
}

/* A host trace files a worker's exchange under the wrong thread, so those are left out. */
static void add_to_thread(struct joining *self, struct side *side, uint32_t id, uint32_t member,
                          uint32_t name, uint32_t sequence)
{
    const enum flp_pt_meaning meaning = flp_pt_meaning(self->run, name);
    if (!self->heeds_sequences || meaning == FLP_PT_BACKWARD) /* only Kineto gives that a number */
        sequence = 0;
    size_t at = 0;
    while (at < side->count && side->threads[at].id != id)
        at++;
    if (at == MAX_THREADS || meaning == FLP_PT_HOST_EXCHANGE)
        return;
    side->count = FLP_MAX(side->count, at + 1);
    side->threads[at].id = id;
    flp_pt_append(self->run, &side->threads[at].members, member);
    flp_pt_append(self->run, &side->threads[at].names, name + sequence * 0x9e3779b1U);
}

static struct flp_pt_names names_from(const struct thread *thread, size_t first)
{
    return (struct flp_pt_names){ thread->names.at + first, thread->names.count - first };
}

/* The threads differ where an operator was still running when one of the traces began or ended. */
static void match_threads(struct joining *self, const struct thread *nodes,
                          const struct thread *rows, size_t right)
{
    size_t left = 0;
    for (int round = 0;
         round < MAX_STRETCHES && left < nodes->names.count && right < rows->names.count; round++) {
        const struct flp_pt_names rest = names_from(nodes, left);
        const struct flp_pt_stretch stretch =
            flp_pt_align(rest, names_from(rows, right), self->table);
        const bool is_next = stretch.length && stretch.left + stretch.right <= 1;
        if (stretch.length < FLP_MIN(MIN_STRETCH, rest.count) && !is_next) {
            left++;
            continue;
        }
        left += stretch.left;
        right += stretch.right;
        for (size_t i = 0; i < stretch.length; i++)
            flp_pt_append(self->run, &self->matches,
                          (struct match){ nodes->members.at[left++], rows->members.at[right++] });
    }
}

/* A loop repeats its names, and the Kineto trace may hold more turns of it. A thread's turn is then
 * the one that begins after the host node before its first, which another thread has placed. */
static size_t first_candidate(const struct joining *self, const struct thread *nodes,
                              const struct thread *rows)
{
    const struct match *before = NULL;
    for (size_t i = 0; i < self->matches.count; i++) {
        const struct match *match = &self->matches.at[i];
        if (match->node < nodes->members.at[0] && (!before || match->node > before->node))
            before = match;
    }
    return before ? flp_count_rows_up_to(rows->members.at, rows->members.count,
                                         self->run->te.rows.start,
                                         flp_pt_start(self->run, before->row) - 1)
                  : 0;
}

static void match_thread(struct joining *self, const struct thread *nodes, struct side *kineto)
{
    struct thread *best = NULL;
    size_t longest = 0;
    for (struct thread *rows = kineto->threads; rows != kineto->threads + kineto->count; rows++) {
        const size_t length =
            rows->is_taken
                ? 0
                : flp_pt_align(names_from(nodes, 0), names_from(rows, 0), self->table).length;
        if (!rows->is_taken && (!best || length > longest)) {
            best = rows;
            longest = length;
        }
    }
    if (!best)
        return;
    const size_t before = self->matches.count;
    match_threads(self, nodes, best, first_candidate(self, nodes, best));
    best->is_taken = self->matches.count > before;
}

static void free_side(struct side *side)
{
    for (size_t i = 0; i < side->count; i++) {
        free(side->threads[i].members.at);
        free(side->threads[i].names.at);
    }
}

static void match_by_name(struct joining *self, bool heeds_sequences)
{
    struct flp_pt_run *run = self->run;
    struct side host = { 0 }, kineto = { 0 };
    self->heeds_sequences = heeds_sequences;
    self->matches.count = 0;
    for (size_t i = 0; i < self->rows.count; i++) {
        const uint32_t row = self->rows.at[i];
        add_to_thread(self, &kineto, flp_pt_track(run, row), row, run->te.rows.name[row],
                      run->nodes.at[row].sequence);
    }
    for (size_t i = 0; i < self->nodes.count; i++) {
        const struct flp_pt_host_node *node = &self->host->nodes.at[self->nodes.at[i]];
        add_to_thread(self, &host, node->thread, self->nodes.at[i], node->name, node->sequence);
    }
    for (size_t i = 0; !run->failed && i < host.count; i++)
        match_thread(self, &host.threads[i], &kineto);
    free_side(&host);
    free_side(&kineto);
}

/* Autograd's sequence numbers tell the turns of a loop apart, but only within one run. */
static void match_in_order(struct joining *self)
{
    struct flp_pt_run *run = self->run;
    self->table = calloc(self->nodes.count + 1, sizeof *self->table);
    flp_pt_got(run, self->table &&
                        flp_sort_rows(self->rows.at, self->rows.count, run->serials.at) &&
                        flp_sort_rows(self->rows.at, self->rows.count, run->te.rows.start));
    match_by_name(self, false);
    const size_t by_name_alone = self->matches.count;
    match_by_name(self, true);
    if (self->matches.count < by_name_alone)
        match_by_name(self, false);
    free(self->table);
}

static bool agrees(const struct joining *self)
{
    return self->matches.count &&
           2 * self->matches.count >= FLP_MIN(self->nodes.count, self->rows.count);
}

bool flp_pt_join(struct flp_pt_run *run, uint32_t host_index, uint32_t trace)
{
    struct flp_pt_host *host = &run->hosts.at[host_index];
    const struct flp_te_part *part = &run->te.parts.at[trace];
    struct joining self = { .run = run, .host = host };
    for (uint32_t row = part->first_row; row < part->end_row; row++)
        if (flp_pt_is_operator(flp_pt_category_of(run, row)))
            flp_pt_append(run, &self.rows, row);
    for (uint32_t i = 0; i < host->nodes.count; i++) {
        const struct flp_pt_host_node *node = &host->nodes.at[i];
        if (node->row == FLP_PT_NONE && (flp_pt_is_joinable(run, node) ||
                                         flp_pt_meaning(run, node->name) == FLP_PT_HOST_EXCHANGE))
            flp_pt_append(run, &self.nodes, i);
    }
    match_by_record(&self);
    if (!agrees(&self))
        match_in_order(&self);
    const bool is_joined = agrees(&self);
    for (size_t i = 0; is_joined && i < self.matches.count; i++)
        flp_pt_attach(run, host, self.matches.at[i].node, self.matches.at[i].row);
    free(self.nodes.at);
    free(self.rows.at);
    free(self.matches.at);
    return is_joined;
}
