#include "formats/chakra/notes.h"

#include "base/units.h"
#include "formats/chakra/groups.h"
#include "model/execution.h"
#include "model/features.h"

#include <stdarg.h>
#include <stdlib.h>

/* Of one graph or many. */
struct overview {
    struct et_doubts doubts;
    struct et_stages stages;
    uint64_t nodes;
    uint32_t ranks; /* one above the highest */
    bool has_starts, has_durations;
    bool is_misplaced;   /* it is not the rank that its file's name says */
    bool has_whole_step; /* whose name folding would change */
};

/* The first error sticks. */
struct notes {
    struct flp_catalog *catalog;
    enum flp_status status;
    struct flp_error *err;
};

static FLP_PRINTF(4, 5) void note_if(struct notes *notes, bool holds, const char *key,
                                     const char *format, ...)
{
    char text[256];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (holds && notes->status == FLP_OK)
        notes->status = flp_catalog_set_metadata(notes->catalog, flp_bytes_of(key),
                                                 flp_bytes_of(text), notes->err);
}

static const char *origin_of_times(const struct overview *run)
{
    if (run->has_starts && !run->doubts.scheduled)
        return "recorded";
    return run->has_durations ? "scheduled" : "none";
}

static const char *have(uint64_t count)
{
    return count == 1 ? " has" : "s have";
}

static enum flp_status note_times(const struct overview *run, struct flp_catalog *catalog,
                                  struct flp_error *err)
{
    const struct et_doubts *doubts = &run->doubts;
    const char *times = origin_of_times(run);
    struct notes notes = { catalog, FLP_OK, err };
    note_if(&notes, true, FLP_FEATURE_EXECUTION, "%s", times);
    note_if(&notes, strcmp(times, "scheduled") == 0, FLP_FEATURE_CAVEAT "scheduled",
            "The graph has no start times, so each node is scheduled as early as its dependencies "
            "allow, with no limit on threads, streams or network.");
    note_if(&notes, doubts->crowded, FLP_FEATURE_CAVEAT "crowded",
            "The graph does not keep its streams in order: %s node%s beside another of the same "
            "stream. "
            "So its compute, overlap, idle time and critical path are not those of the real run, "
            "whose Kineto traces have them.",
            flp_show_count(doubts->crowded).text, doubts->crowded == 1 ? " runs" : "s run");
    note_if(&notes, doubts->placed, FLP_FEATURE_CAVEAT "placed",
            "%s node%s no start time; such a node is put as early as its dependencies allow.",
            flp_show_count(doubts->placed).text, have(doubts->placed));
    note_if(&notes, doubts->untimed, FLP_FEATURE_CAVEAT "untimed",
            "%s states no durations, so its times are unknown.",
            doubts->untimed == run->nodes ? "The graph" : "The graph of at least one rank");
    note_if(&notes, doubts->instantaneous, FLP_FEATURE_CAVEAT "exchanges",
            "%s exchange%s no duration, so the figures leave out that communication.",
            flp_show_count(doubts->instantaneous).text, have(doubts->instantaneous));
    note_if(&notes, doubts->out_of_range, FLP_FEATURE_CAVEAT "range",
            "%s node%s a start or a duration of over a century, which is taken as unknown.",
            flp_show_count(doubts->out_of_range).text, have(doubts->out_of_range));
    note_if(&notes, doubts->loose_deps, FLP_FEATURE_CAVEAT "loose",
            "%s of the Chakra dependencies named no node, or the node itself, and held nothing up.",
            flp_show_count(doubts->loose_deps).text);
    note_if(&notes, doubts->has_cycle, FLP_FEATURE_CYCLES,
            "Some dependencies form a cycle, and cannot all hold; `flowprof check` shows it.");
    note_if(&notes, run->stages.is_folded, FLP_FEATURE_CAVEAT "names",
            "The nodes have over %s names, so names that differ only in their numbers (#) are one "
            "stage%s.",
            flp_show_count(ET_MAX_STAGES).text,
            run->stages.has_overflowed ? ", and the latest names go by their node's type" : "");
    return notes.status;
}

static enum flp_status note_all(const struct overview *run, struct flp_catalog *catalog,
                                struct flp_error *err)
{
    const enum flp_status status = flp_et_fill_groups(catalog, run->ranks, err);
    return status == FLP_OK ? note_times(run, catalog, err) : status;
}

/* It borrows the run's stages. */
static struct overview overview_of(const struct et_run *run)
{
    struct overview out = { .doubts = run->doubts,
                            .stages = run->stages,
                            .nodes = run->rows.count };
    for (size_t i = 0; i < run->graphs.count; i++) {
        out.ranks = FLP_MAX(out.ranks, run->graphs.at[i].rank + 1);
        out.has_starts |= run->graphs.at[i].has_starts;
        out.has_durations |= run->graphs.at[i].has_durations;
    }
    return out;
}

enum flp_status flp_et_note_run(const struct et_run *run, struct flp_error *err)
{
    const struct overview overview = overview_of(run);
    return note_all(&overview, run->catalog, err);
}

void flp_et_leave_notes(struct et_run *run, const struct flp_apart *apart)
{
    struct overview *notes = apart->notes;
    *notes = overview_of(run);
    for (size_t i = 0; i < run->graphs.count; i++)
        notes->is_misplaced |= run->graphs.at[i].rank != apart->rank;
    for (size_t i = 0; !run->stages.is_folded && i < run->rows.count; i++)
        notes->has_whole_step |= run->rows.at[i].role == FLP_NODE_STEP;
    run->stages = (struct et_stages){ 0 };
}

static bool fold_if(struct et_stages *stages, bool is_due)
{
    uint32_t *folded = is_due ? flp_et_fold_stages(stages) : NULL;
    const bool ok = folded || !is_due;
    free(folded);
    return ok;
}

/* The limit on names is one for all ranks together. */
static bool add_stages(struct et_stages *sum, const struct et_stages *more)
{
    bool ok = fold_if(sum, more->is_folded && !sum->is_folded);
    for (uint32_t symbol = 1; ok && symbol <= more->names.entries.count; symbol++) {
        const struct et_node node = { .name = flp_symbol_text(&more->names, symbol) };
        ok = flp_et_stage_of(sum, &node) && fold_if(sum, flp_et_stages_must_fold(sum));
    }
    sum->has_overflowed |= more->has_overflowed;
    return ok;
}

static bool add(void *sum_of_notes, const void *notes, int64_t *shift_ns)
{
    struct overview *sum = sum_of_notes;
    const struct overview *more = notes;
    *shift_ns = 0;
    sum->doubts.scheduled += more->doubts.scheduled;
    sum->doubts.placed += more->doubts.placed;
    sum->doubts.untimed += more->doubts.untimed;
    sum->doubts.out_of_range += more->doubts.out_of_range;
    sum->doubts.instantaneous += more->doubts.instantaneous;
    sum->doubts.crowded += more->doubts.crowded;
    sum->doubts.loose_deps += more->doubts.loose_deps;
    sum->doubts.has_cycle |= more->doubts.has_cycle;
    sum->nodes += more->nodes;
    sum->ranks = FLP_MAX(sum->ranks, more->ranks);
    sum->has_starts |= more->has_starts;
    sum->has_durations |= more->has_durations;
    sum->has_whole_step |= more->has_whole_step;
    return !more->is_misplaced && add_stages(&sum->stages, &more->stages) &&
           !(sum->has_whole_step && sum->stages.is_folded);
}

static bool conclude(void *sum, struct flp_catalog *catalog)
{
    const struct overview *run = sum;
    return run->ranks && note_all(run, catalog, NULL) == FLP_OK;
}

static void release(void *notes)
{
    flp_et_stages_free(&((struct overview *)notes)->stages);
}

const struct flp_joiner flp_et_joiner = {
    .notes_size = sizeof(struct overview),
    .add = add,
    .conclude = conclude,
    .release = release,
};
