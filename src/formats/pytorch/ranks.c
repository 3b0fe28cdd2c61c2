/* Decides which rank each trace is of. */
#include "base/row_sort.h"
#include "formats/pytorch/run.h"
#include "formats/pytorch/snippet.h"

#include <inttypes.h>

/* The traces that one process wrote, one after another. */
struct process {
    const struct flp_pt_origin *first, *latest;
    int64_t rank;
};

struct assigning {
    struct flp_pt_run *run;
    struct process *processes; /* with room for one to a trace */
    size_t count;
    struct flp_map latest; /* by stated rank, or else by machine and pid: a process plus one */
    FLP_ARRAY(bool) taken; /* by rank */
};

int64_t flp_pt_number_in_name(const char *file_name)
{
    static const char digits[] = "0123456789";
    const char *word = strcasestr(file_name, "rank"), *found = NULL;
    if (word && strcspn(word, digits) <= strlen("rank_") && strpbrk(word, digits))
        found = strpbrk(word, digits);
    else
        for (const char *at = file_name; (at = strpbrk(at, digits)); at += strspn(at, digits))
            found = at;
    const int64_t number =
        found ? flp_pt_number((struct flp_bytes){ (const uint8_t *)found, strspn(found, digits) })
              : FLP_UNKNOWN;
    return number < FLP_MAX_RANKS ? number : FLP_UNKNOWN;
}

/* By the starts of its nodes, since other events can reach far beyond a window. */
static void measure_window(struct flp_pt_run *run, size_t index)
{
    struct flp_pt_origin *origin = &run->traces.at[index].origin;
    const struct flp_te_part *part = &run->te.parts.at[index];
    origin->first = INT64_MAX;
    origin->last = INT64_MIN;
    for (uint32_t row = part->first_row; row < part->end_row; row++) {
        if (flp_pt_category_of(run, row) == FLP_PT_COVER)
            continue;
        origin->first = FLP_MIN(origin->first, flp_pt_start(run, row));
        origin->last = FLP_MAX(origin->last, flp_pt_start(run, row));
    }
}

/* Machines' clocks can be far apart, and their pids equal. But no process does a step twice. */
static bool continues(const struct flp_pt_origin *origin, const struct flp_pt_origin *before)
{
    const bool repeats = origin->first_step && origin->first_step == before->first_step;
    return origin->first > before->last && (origin->rank != FLP_UNKNOWN || !repeats);
}

/* FLP_PT_NONE for want of memory. */
static uint32_t process_of(struct assigning *self, const struct flp_pt_origin *origin)
{
    const bool is_stated = origin->rank != FLP_UNKNOWN;
    const uint64_t key =
        is_stated ? (uint64_t)origin->rank + 1
                  : flp_te_mix((uint64_t)origin->pid, origin->machine) | UINT64_C(1) << 63;
    struct flp_map_entry *entry = flp_map_insert(&self->latest, key);
    if (!flp_pt_got(self->run, entry))
        return FLP_PT_NONE;
    const bool is_known = entry->index != 0;
    struct process *known = &self->processes[is_known ? entry->index - 1 : 0];
    if (is_known && continues(origin, known->latest)) {
        if (origin->pid != known->latest->pid)
            flp_pt_caveat(self->run, FLP_PT_RANK_RESTARTED,
                          "%s and %s are both rank %" PRId64
                          " but from different processes, so perhaps from different runs; they are "
                          "taken for one.",
                          known->latest->file_name, origin->file_name, origin->rank);
        known->latest = origin;
        return (uint32_t)entry->index - 1;
    }
    self->processes[self->count++] =
        (struct process){ origin, origin, is_known ? FLP_UNKNOWN : origin->rank };
    if (!is_known || !is_stated)
        entry->index = self->count;
    return (uint32_t)self->count - 1;
}

static bool take_rank(struct assigning *self, struct process *process, int64_t rank)
{
    if (rank == FLP_UNKNOWN ||
        !flp_pt_got(self->run, flp_array_cover(&self->taken, (size_t)rank)) || self->taken.at[rank])
        return false;
    process->rank = rank;
    return self->taken.at[rank] = true;
}

static void rank_processes(struct assigning *self)
{
    struct process *processes = self->processes;
    const size_t count = self->count;
    const bool has_company = count > 1 || self->run->is_apart;
    for (size_t i = 0; i < count; i++)
        take_rank(self, &processes[i], processes[i].rank);
    for (size_t i = 0; has_company && i < count; i++)
        if (processes[i].first->rank == FLP_UNKNOWN)
            take_rank(self, &processes[i], flp_pt_number_in_name(processes[i].first->file_name));
    int64_t next = 0;
    for (size_t i = 0; i < count; i++) {
        const struct flp_pt_origin *origin = processes[i].first;
        if (processes[i].rank != FLP_UNKNOWN)
            continue;
        while (!take_rank(self, &processes[i], next) && !self->run->failed)
            next++;
        if (origin->rank != FLP_UNKNOWN)
            flp_pt_caveat(self->run, FLP_PT_RANK_TAKEN,
                          "%s says it is rank %" PRId64 ", as another trace of the same time does; "
                          "it is shown as rank %" PRId64 ".",
                          origin->file_name, origin->rank, next);
        else if (has_company)
            flp_pt_caveat(self->run, FLP_PT_RANK_GUESSED,
                          "%s does not tell its rank, and is shown as rank %" PRId64 ".",
                          origin->file_name, next);
    }
}

static void place_trace(struct flp_pt_run *run, size_t index, uint32_t rank)
{
    struct flp_te_part *part = &run->te.parts.at[index];
    run->traces.at[index].rank = part->group = rank;
    for (uint32_t thread = part->first_thread; thread < part->end_thread; thread++)
        run->te.threads.at[thread].rank = rank;
}

/* `order` and `starts` are room for an entry for each trace. */
static void assign(struct assigning *self, uint32_t *order, int64_t *starts)
{
    struct flp_pt_run *run = self->run;
    struct flp_pt_trace *traces = run->traces.at;
    const size_t count = run->traces.count;
    for (uint32_t i = 0; i < count; i++) {
        if (!run->overview.is_untimed)
            measure_window(run, i);
        order[i] = i;
        starts[i] = traces[i].origin.first;
    }
    flp_pt_got(run, flp_sort_rows(order, count, starts));
    /* Until a trace is placed, its rank is the index of its process. */
    for (size_t i = 0; !run->failed && i < count; i++)
        traces[order[i]].rank = process_of(self, &traces[order[i]].origin);
    rank_processes(self);
    run->te.names_ranks = self->count > 1;
    for (size_t i = 0; !run->failed && i < count; i++)
        place_trace(run, i, (uint32_t)self->processes[traces[i].rank].rank);
}

void flp_pt_assign_ranks(struct flp_pt_run *run)
{
    const size_t room = run->traces.count + 1;
    struct assigning self = { .run = run, .processes = calloc(room, sizeof *self.processes) };
    uint32_t *order = calloc(room, sizeof *order);
    int64_t *starts = calloc(room, sizeof *starts);
    if (self.processes && order && starts)
        assign(&self, order, starts);
    else
        run->failed = true;
    free(order);
    free(starts);
    free(self.processes);
    free(self.taken.at);
    flp_map_free(&self.latest);
}
