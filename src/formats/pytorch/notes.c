/* What holds for a whole run: as metadata, and as the sum of ranks that were read apart. */
#include "formats/pytorch/run.h"
#include "model/features.h"

#include <inttypes.h>
#include <stdio.h>

/* Shifted by less, times stay within the model's limit. */
#define MAX_SHIFT_NS (FLP_TIME_LIMIT / 8)

/* How a rank's files would bear other files with their pid. */
enum tolerance { TELLS_ITSELF_APART = 1, NEEDS_OWN_PID };

struct notes {
    struct flp_pt_overview overview;
    struct flp_pt_premises premises;
    int64_t base_ns; /* what its times count from, or FLP_UNKNOWN */

    /* Of one rank: */
    int64_t pid, lift_ns; /* by that much its times were raised, so that none is negative */
    size_t first_annex;
    enum tolerance tolerance;
    bool stands_alone;

    /* Of a sum: */
    struct flp_map tolerances;            /* by pid */
    size_t first_annexes[FLP_PT_CAVEATS]; /* of the rank whose sentence each caveat has */
    int64_t used_world_size;              /* that groups depend on, if any do */
};

static bool note_caveats(const struct flp_pt_overview *overview, struct flp_catalog *catalog)
{
    static const char *const names[FLP_PT_CAVEATS] = {
        [FLP_PT_CUT_SHORT] = "host_damaged",      [FLP_PT_NO_PARTNER] = "no_partner",
        [FLP_PT_OTHER_RUN] = "different_runs",    [FLP_PT_PARTLY_JOINED] = "partly_joined",
        [FLP_PT_GUESSED_TIMES] = "guessed_times", [FLP_PT_RANK_TAKEN] = "rank_taken",
        [FLP_PT_RANK_GUESSED] = "rank_guessed",   [FLP_PT_RANK_RESTARTED] = "rank_restarted",
        [FLP_PT_UNKNOWN_GROUP] = "unknown_group", [FLP_PT_UNNAMED_GROUP] = "unnamed_group",
    };
    for (size_t i = 0; i < FLP_PT_CAVEATS; i++) {
        const size_t count = overview->caveats[i].count;
        char key[64], sentence[sizeof overview->caveats[i].sentence + 64];
        snprintf(key, sizeof key, FLP_FEATURE_CAVEAT "%s", names[i]);
        snprintf(sentence, sizeof sentence, count > 1 ? "%s The same goes for %zu more." : "%s",
                 overview->caveats[i].sentence, count - 1);
        if (count && !flp_catalog_put(catalog, key, sentence))
            return false;
    }
    return true;
}

bool flp_pt_note_overview(const struct flp_pt_overview *overview, struct flp_catalog *catalog)
{
    char size[32];
    snprintf(size, sizeof size, "%" PRId64, overview->world_size);
    if (overview->world_size > 0 && overview->world_size <= FLP_MAX_RANKS &&
        !flp_catalog_put(catalog, FLP_FEATURE_WORLD_SIZE, size))
        return false;
    if (overview->is_untimed &&
        !flp_catalog_put(catalog, FLP_FEATURE_CAVEAT "untimed",
                         "A host trace has no times; the Kineto trace of the same run has them."))
        return false;
    return flp_catalog_put(catalog, FLP_FEATURE_EXECUTION,
                           overview->is_untimed ? "none" : "recorded") &&
           note_caveats(overview, catalog);
}

/* Files that do not fit each other may fit those of another rank. */
static bool stands_alone(const struct flp_pt_run *run, uint32_t rank)
{
    static const enum flp_pt_caveat misfits[] = { FLP_PT_NO_PARTNER, FLP_PT_OTHER_RUN,
                                                  FLP_PT_RANK_TAKEN, FLP_PT_RANK_GUESSED,
                                                  FLP_PT_RANK_RESTARTED };
    for (size_t i = 0; i < FLP_COUNT(misfits); i++)
        if (run->overview.caveats[misfits[i]].count)
            return false;
    for (size_t i = 0; i < run->traces.count; i++)
        if (run->traces.at[i].rank != rank ||
            (run->te.parts.at[i].base_ns == FLP_UNKNOWN && run->te.base_ns != FLP_UNKNOWN))
            return false;
    return run->traces.count > 0;
}

/* The pid tells windows of one process from ranks that state none, and pairs several windows. */
static enum tolerance tolerance_of(const struct flp_pt_run *run)
{
    const bool pairs_windows = run->hosts.count && run->hosts.count + run->traces.count > 2;
    return pairs_windows || run->traces.at[0].origin.rank == FLP_UNKNOWN ? NEEDS_OWN_PID
                                                                         : TELLS_ITSELF_APART;
}

void flp_pt_leave_notes(const struct flp_pt_run *run, const struct flp_apart *apart)
{
    if (stands_alone(run, apart->rank))
        *(struct notes *)apart->notes = (struct notes){
            .overview = run->overview,
            .premises = run->premises,
            .base_ns = run->te.base_ns,
            .pid = run->traces.at[0].origin.pid,
            .lift_ns = FLP_MAX(-run->te.earliest, 0),
            .first_annex = apart->first_annex,
            .tolerance = tolerance_of(run),
            .stands_alone = true,
        };
}

static bool add_pid(struct notes *sum, const struct notes *rank)
{
    struct flp_map_entry *seen = flp_map_insert(&sum->tolerances, (uint64_t)rank->pid + 2);
    if (!seen || (seen->index && FLP_MAX(seen->index, (size_t)rank->tolerance) == NEEDS_OWN_PID))
        return false;
    seen->index = rank->tolerance;
    return true;
}

/* Ranks come in the order of their traces, which need not be that of their host traces. */
static void add_caveats(struct notes *sum, const struct notes *rank)
{
    for (size_t i = 0; i < FLP_PT_CAVEATS; i++) {
        const size_t before = sum->overview.caveats[i].count;
        const bool is_of_host = i != FLP_PT_UNKNOWN_GROUP && i != FLP_PT_UNNAMED_GROUP;
        if (rank->overview.caveats[i].count == 0)
            continue;
        if (before == 0 || (is_of_host && rank->first_annex < sum->first_annexes[i])) {
            sum->overview.caveats[i] = rank->overview.caveats[i];
            sum->first_annexes[i] = rank->first_annex;
        }
        sum->overview.caveats[i].count = before + rank->overview.caveats[i].count;
    }
}

static bool add_premises(struct notes *sum, const struct flp_pt_premises *more)
{
    struct flp_pt_premises *all = &sum->premises;
    all->world_size = FLP_MAX(all->world_size, more->world_size);
    all->has_subgroups |= more->has_subgroups;
    all->assumes_no_subgroups |= more->assumes_no_subgroups;
    if (more->uses_world_size && all->uses_world_size && more->world_size != sum->used_world_size)
        return false;
    if (more->uses_world_size)
        sum->used_world_size = more->world_size;
    all->uses_world_size |= more->uses_world_size;
    return !(all->has_subgroups && all->assumes_no_subgroups);
}

static bool add(void *sum_of_notes, const void *notes, int64_t *shift_ns)
{
    struct notes *sum = sum_of_notes;
    const struct notes *rank = notes;
    const bool is_first = sum->tolerances.count == 0;
    if (is_first || sum->base_ns == FLP_UNKNOWN)
        sum->base_ns = rank->base_ns;
    if (is_first)
        sum->overview.is_untimed = rank->overview.is_untimed;
    const int64_t ahead = rank->base_ns == FLP_UNKNOWN ? 0 : rank->base_ns - sum->base_ns;
    if (!rank->stands_alone || rank->overview.is_untimed != sum->overview.is_untimed ||
        FLP_MAX(llabs(ahead), rank->lift_ns) >= MAX_SHIFT_NS)
        return false;
    *shift_ns = ahead - rank->lift_ns;
    sum->overview.world_size = FLP_MAX(sum->overview.world_size, rank->overview.world_size);
    add_caveats(sum, rank);
    return add_pid(sum, rank) && add_premises(sum, &rank->premises);
}

static bool conclude(void *sum_of_notes, struct flp_catalog *catalog)
{
    const struct notes *sum = sum_of_notes;
    const int64_t stated = sum->overview.world_size;
    return (!sum->premises.uses_world_size ||
            sum->used_world_size == (stated > 0 ? stated : sum->premises.world_size)) &&
           flp_pt_note_overview(&sum->overview, catalog);
}

static void release(void *notes)
{
    flp_map_free(&((struct notes *)notes)->tolerances);
}

const struct flp_joiner flp_pt_joiner = {
    .notes_size = sizeof(struct notes),
    .add = add,
    .conclude = conclude,
    .release = release,
    .puts_longest_first = true,
};
