#include "present/job/world.h"

#include "base/units.h"

#define MAX_RANGES_LISTED 6

struct rank_list {
    char text[MAX_RANGES_LISTED * 20 + 16];
};

/* "1, 4-7". */
static struct rank_list list_missing(const struct flp_world *world)
{
    const struct flp_job *job = world->job;
    struct rank_list list = { "" };
    size_t used = 0, listed = 0;
    for (size_t i = 0; i <= job->ranks.count; i++) {
        const uint32_t from = i ? job->ranks.at[i - 1] + 1 : 0;
        const uint32_t to = i < job->ranks.count ? job->ranks.at[i] : world->meetings.world_size;
        if (from == to)
            continue;
        if (listed++ == MAX_RANGES_LISTED) {
            snprintf(list.text + used, sizeof list.text - used, " and more");
            break;
        }
        used += (size_t)snprintf(list.text + used, sizeof list.text - used, "%s%u",
                                 used ? ", " : "", from);
        if (to - from > 1)
            used += (size_t)snprintf(list.text + used, sizeof list.text - used, "-%u", to - 1);
    }
    return list;
}

static void tell_missing(struct flp_caveats *caveats, const struct flp_world *world)
{
    const uint32_t missing = world->doubts.missing_ranks;
    if (missing == 0)
        return;
    const bool is_stated = flp_catalog_metadata(world->job->catalog, FLP_FEATURE_WORLD_SIZE);
    const char *result =
        world->job->ranks.count == 1 ? "waiting cannot be told from transfer"
        : missing == 1 ? "any waiting that it causes counts as transfer, or against another rank"
                       : "any waiting that they cause counts as transfer, or against another rank";
    flp_caveat(caveats, "Rank%s %s of %s%s %s missing, so %s.", flp_plural(missing),
               list_missing(world).text, is_stated ? "" : "at least ",
               flp_show_count(world->meetings.world_size).text, missing == 1 ? "is" : "are",
               result);
}

void flp_caveats_of_world(struct flp_caveats *caveats, const struct flp_world *world)
{
    const struct flp_world_doubts *doubts = &world->doubts;
    tell_missing(caveats, world);
    if (doubts->unmatched)
        flp_caveat(caveats,
                   "%s exchange%s had no counterpart on some rank; `flowprof check` lists them.",
                   flp_show_count(doubts->unmatched).text, flp_plural(doubts->unmatched));
    if (doubts->mismatched)
        flp_caveat(caveats,
                   "The ranks disagree on the operation or size of %s exchange%s, whose waiting is "
                   "unknown; `flowprof check` lists them.",
                   flp_show_count(doubts->mismatched).text, flp_plural(doubts->mismatched));
    if (doubts->scattered)
        flp_caveat(caveats,
                   "In %s collective%s one rank finished before another began, on any clock. The "
                   "traces may start at different collectives or come from different runs, and "
                   "then the waiting is wrong.",
                   flp_show_count(doubts->scattered).text, flp_plural(doubts->scattered));
    if (doubts->clock_groups > 1 && world->job->times == FLP_TIMES_RECORDED)
        flp_caveat(caveats,
                   "No exchange connects the %s sets of ranks, so their clocks are not aligned.",
                   flp_show_count(doubts->clock_groups).text);
}

void flp_world_write_json(struct flp_json *json, const struct flp_world *world)
{

    flp_json_text(json, "times", flp_job_times_name(world->job->times));
    flp_json_count(json, "world_size", world->meetings.world_size);
    flp_json_open(json, "missing_ranks", '[');
    for (uint32_t rank = 0; rank < world->meetings.world_size; rank++)
        if (flp_job_find_rank(world->job, rank) == FLP_NO_NODE)
            flp_json_count(json, NULL, rank);
    flp_json_close(json, ']');
}
