#include "analysis/report/heat.h"

#include <stdlib.h>

/* Bands of a power of two line up with the machines of a cluster. */
static size_t power_of_two_from(size_t least)
{
    size_t power = 1;
    while (power < least)
        power *= 2;
    return power;
}

static size_t divide_up(size_t count, size_t by)
{
    return (count + by - 1) / by;
}

static struct flp_heat_axis axis_of(size_t count, size_t each)
{
    return (struct flp_heat_axis){ count, each, divide_up(count, FLP_MAX(each, 1)) };
}

static bool lay_out(struct flp_heat *heat, size_t ranks, size_t columns)
{
    *heat = (struct flp_heat){
        .rows = axis_of(ranks, power_of_two_from(divide_up(ranks, FLP_HEAT_ROWS))),
        .columns = axis_of(columns, divide_up(columns, FLP_HEAT_COLUMNS)),
    };
    const size_t count = heat->rows.bands * heat->columns.bands;
    heat->cells = calloc(count + 1, sizeof *heat->cells);
    for (size_t i = 0; heat->cells && i < count; i++)
        heat->cells[i] = FLP_UNKNOWN;
    for (size_t i = 0; i < heat->rows.bands; i++)
        heat->totals[i] = FLP_UNKNOWN;
    return heat->cells != NULL;
}

static void charge(struct flp_heat *heat, size_t rank, size_t column, int64_t ns)
{
    const size_t row = rank / heat->rows.each;
    int64_t *cell = &heat->cells[row * heat->columns.bands + column / heat->columns.each];
    flp_add_known(cell, ns);
    flp_add_known(&heat->totals[row], ns);
    heat->most = FLP_MAX(heat->most, *cell);
}

bool flp_heat_by_step(struct flp_heat *out, const struct flp_ranks *ranks)
{
    const struct flp_steps *steps = &ranks->world->steps;
    if (!lay_out(out, ranks->ranks.count, steps->stages.count))
        return false;
    for (size_t i = 0; i < steps->laps.count; i++)
        if (ranks->laps.at[i].wait_ns != FLP_UNKNOWN)
            charge(out, steps->laps.at[i].rank, steps->laps.at[i].step,
                   flp_wait_caused(&ranks->laps.at[i]));
    return true;
}

struct arrival {
    int64_t time;
    uint32_t node; /* the last to come */
    const struct flp_meeting_row *row;
};

static int by_time(const void *left, const void *right)
{
    const struct arrival *a = left, *b = right;
    return a->time != b->time ? FLP_COMPARE(a->time, b->time) : FLP_COMPARE(a->node, b->node);
}

static void charge_members(struct flp_heat *heat, const struct flp_world *world,
                           const struct arrival *last, size_t column)
{
    const struct flp_meeting *meeting = last->row->meeting;
    for (uint32_t i = 0; i < meeting->count; i++) {
        const uint32_t node = flp_meeting_member(&world->meetings, world->job, meeting, i)->node;
        charge(heat, flp_world_rank(world, node), column,
               node == last->node ? last->row->wait_ns : 0);
    }
}

bool flp_heat_by_meeting(struct flp_heat *out, const struct flp_ranks *ranks)
{
    const struct flp_world *world = ranks->world;
    struct arrival *arrivals = calloc(ranks->meetings.count + 1, sizeof *arrivals);
    size_t count = 0;
    *out = (struct flp_heat){ 0 };
    if (!arrivals)
        return false;
    for (size_t i = 0; i < ranks->meetings.count; i++) {
        const struct flp_meeting_row *row = &ranks->meetings.at[i];
        const uint32_t last = flp_world_last_to_come(world, row->exchange->node);
        if (last != FLP_NO_NODE && row->wait_ns != FLP_UNKNOWN)
            arrivals[count++] =
                (struct arrival){ flp_world_time(world, flp_start_of(last)), last, row };
    }
    flp_sort(arrivals, count, sizeof *arrivals, by_time);
    const bool ok = lay_out(out, ranks->ranks.count, count);
    for (size_t i = 0; ok && i < count; i++)
        charge_members(out, world, &arrivals[i], i);
    free(arrivals);
    return ok;
}

void flp_heat_free(struct flp_heat *heat)
{
    free(heat->cells);
}
