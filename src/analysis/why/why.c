#include "analysis/why/why.h"

const struct flp_cause_row *flp_main_cause(const struct flp_why_path *path, enum flp_group group)
{
    const struct flp_cause_row *main = NULL;
    for (size_t i = 0; i < path->causes.count; i++)
        if (path->causes.at[i].mean_ns[group] > (main ? main->mean_ns[group] : 0))
            main = &path->causes.at[i];
    return main;
}

int64_t flp_unpaced_latency(const struct flp_why_path *path)
{
    int64_t ns = 0;
    for (size_t i = 0; path->items && i < path->causes.count; i++)
        ns += path->causes.at[i].kind == FLP_CAUSE_PACE ? 0
                                                        : path->causes.at[i].mean_ns[FLP_GROUP_ALL];
    return ns;
}

bool flp_journey_copy(struct flp_journey *copy, const struct flp_journey *journey)
{
    *copy = *journey;
    copy->parts = calloc(journey->part_count + 1, sizeof *copy->parts);
    copy->part_count = copy->parts ? journey->part_count : 0;
    for (size_t i = 0; i < copy->part_count; i++)
        copy->parts[i] = journey->parts[i];
    return copy->parts != NULL;
}

int flp_journey_compare(const void *left, const void *right)
{
    const struct flp_journey *a = left, *b = right;
    if (a->latency != b->latency)
        return FLP_COMPARE(b->latency, a->latency);
    return a->born != b->born ? FLP_COMPARE(a->born, b->born) : FLP_COMPARE(a->end, b->end);
}

void flp_journeys_truncate(struct flp_journey_list *list, size_t count)
{
    while (list->count > count)
        free(list->at[--list->count].parts);
}

void flp_why_path_free(struct flp_why_path *path)
{
    for (size_t i = 0; i < path->causes.count; i++) {
        free(path->causes.at[i].streams.at);
        free(path->causes.at[i].awaited.at);
    }
    free(path->causes.at);
    flp_journeys_truncate(&path->slowest, 0);
    free(path->slowest.at);
    *path = (struct flp_why_path){ 0 };
}

void flp_why_free(struct flp_why *why)
{
    for (size_t i = 0; i < why->paths.count; i++)
        flp_why_path_free(&why->paths.at[i]);
    flp_journeys_truncate(&why->wanted, 0);
    free(why->paths.at);
    free(why->wanted.at);
    free(why->throttles.at);
    free(why->repeats.at);
    free(why->cpu.at);
    flp_summary_free(&why->summary);
    *why = (struct flp_why){ 0 };
}
