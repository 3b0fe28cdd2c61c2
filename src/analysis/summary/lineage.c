#include "analysis/summary/lineage.h"

#include <stdlib.h>

static void let_go(struct flp_lineage *lineage, struct flp_strand *strand, enum flp_fate fate)
{
    struct flp_origin *origin = strand->origin;
    flp_trail_release(&lineage->legs, strand->trail);
    origin->fate = FLP_MAX(origin->fate, fate);
    if (--origin->descendants > 0)
        return;
    lineage->fates.at[origin->source].count[origin->fate]++;
    free(origin->other_sinks.at);
    free(origin);
}

void flp_lineage_end(struct flp_lineage *lineage, struct flp_live_item *item, enum flp_fate fate)
{
    for (uint32_t i = 0; i < item->strand_count; i++)
        let_go(lineage, &item->strands[i], fate);
    if (item->strands != &item->only_strand)
        free(item->strands);
    flp_map_remove(&lineage->items, flp_map_find(&lineage->items, item->id));
    free(item);
}

/* Returns how many there were. */
static uint64_t end_items_before(struct flp_lineage *lineage, uint64_t serial)
{
    const size_t before = lineage->items.count;
    for (size_t i = 0; i < lineage->items.capacity;) {
        struct flp_live_item *item = lineage->items.slots[i].pointer;
        if (item && item->serial < serial)
            flp_lineage_end(lineage, item, FLP_FATE_IN_FLIGHT);
        else
            i++;
    }
    return before - lineage->items.count;
}

/* Finds the median age by bisection, which needs no memory at the moment that it is scarce. */
static void forget_older_half(struct flp_lineage *lineage)
{
    uint64_t low = 0, high = lineage->serial;
    while (high - low > FLP_MAX_ITEMS_IN_FLIGHT / 8) {
        const uint64_t middle = low + (high - low) / 2;
        size_t older = 0;
        for (size_t i = 0; i < lineage->items.capacity; i++) {
            const struct flp_live_item *item = lineage->items.slots[i].pointer;
            older += item && item->serial < middle;
        }
        *(older < lineage->items.count / 2 ? &low : &high) = middle;
    }
    lineage->forgotten += end_items_before(lineage, high);
}

static struct flp_live_item *add_item(struct flp_lineage *lineage, flp_item id)
{
    if (lineage->items.count >= FLP_MAX_ITEMS_IN_FLIGHT)
        forget_older_half(lineage);
    struct flp_live_item *item = malloc(sizeof *item);
    struct flp_map_entry *entry = item ? flp_map_insert(&lineage->items, id) : NULL;
    if (!entry) {
        free(item);
        return NULL;
    }
    *item = (struct flp_live_item){ .id = id, .serial = lineage->serial++, .strand_capacity = 1 };
    item->strands = &item->only_strand;
    entry->pointer = item;
    return item;
}

static bool add_strand(struct flp_live_item *item, struct flp_strand strand)
{
    if (item->strand_count == item->strand_capacity) {
        struct flp_strand *strands = calloc((size_t)item->strand_capacity * 4, sizeof *strands);
        if (!strands)
            return false;
        memcpy(strands, item->strands, item->strand_count * sizeof *strands);
        if (item->strands != &item->only_strand)
            free(item->strands);
        item->strands = strands;
        item->strand_capacity *= 4;
    }
    strand.origin->heir_strand = item->strand_count;
    item->strands[item->strand_count++] = strand;
    flp_trail_share(strand.trail);
    strand.origin->descendants++;
    strand.origin->newest_heir = item->id;
    return true;
}

static int64_t lag_of(const struct flp_event *born)
{
    const int64_t lag = (int64_t)born->value;
    return flp_birth_is_due(born) ? FLP_MIN(FLP_MAX(lag, 0), FLP_TIME_LIMIT) : -1;
}

struct flp_live_item *flp_lineage_born(struct flp_lineage *lineage, const struct flp_event *born)
{
    struct flp_live_item *namesake = flp_lineage_find(lineage, born->item);
    if (namesake)
        flp_lineage_end(lineage, namesake, FLP_FATE_IN_FLIGHT);
    if (!flp_array_cover(&lineage->fates, born->subject))
        return NULL;
    struct flp_live_item *item = add_item(lineage, born->item);
    struct flp_origin *origin = item ? malloc(sizeof *origin) : NULL;
    if (!origin)
        return NULL;
    *origin = (struct flp_origin){
        .id = born->item,
        .born = born->time,
        .lag = lag_of(born),
        .source = born->subject,
        .descendants = 1,
    };
    item->strands[item->strand_count++] =
        (struct flp_strand){ .origin = origin, .last_part = UINT32_MAX };
    return item;
}

/* The packets of one frame, joined again, make one strand and not one each. */
static struct flp_strand *strand_to_extend(const struct flp_live_item *child,
                                           struct flp_strand next)
{
    const struct flp_origin *origin = next.origin;
    if (origin->newest_heir != child->id || origin->heir_strand >= child->strand_count)
        return NULL;
    struct flp_strand *last = &child->strands[origin->heir_strand];
    return last->origin == origin && next.first_part <= (uint64_t)last->last_part + 1 ? last : NULL;
}

/* The join waited for the later of the two, so that one's trail explains it. */
static void merge_strands(struct flp_lineage *lineage, struct flp_strand *kept,
                          const struct flp_strand *other)
{
    kept->last_part = FLP_MAX(kept->last_part, other->last_part);
    if (other->ready < kept->ready)
        return;
    flp_trail_release(&lineage->legs, kept->trail);
    kept->trail = flp_trail_share(other->trail);
    kept->ready = other->ready;
}

static bool inherit(struct flp_lineage *lineage, struct flp_live_item *child,
                    struct flp_strand strand, const struct flp_event *derived)
{
    const uint32_t part = derived->detail;
    if (derived->kind == FLP_EVENT_JOINED) {
        if (++strand.joins > FLP_MAX_JOINS_AFTER_ARRIVAL && strand.origin->fate == FLP_FATE_ARRIVED)
            return true;
        strand.first_part = strand.last_part = part;
    } else if (derived->kind == FLP_EVENT_PARTED) {
        if (part < strand.first_part || part > strand.last_part)
            return true;
        strand.first_part = 0;
        strand.last_part = UINT32_MAX;
    }
    struct flp_strand *same = strand_to_extend(child, strand);
    if (same) {
        merge_strands(lineage, same, &strand);
        return true;
    }
    if (child->strand_count < FLP_MAX_ORIGINS_PER_ITEM)
        return add_strand(child, strand);
    lineage->not_inherited++;
    return true;
}

struct flp_live_item *flp_lineage_derive(struct flp_lineage *lineage,
                                         const struct flp_event *derived)
{
    struct flp_live_item *child = flp_lineage_find(lineage, derived->item);
    if (!child)
        child = add_item(lineage, derived->item);
    const struct flp_live_item *parent = flp_lineage_find(lineage, derived->value);
    if (!child || !parent || parent == child)
        return child;
    if (derived->kind != FLP_EVENT_JOINED)
        child->back_edge = parent->back_edge;
    else if (parent->back_edge)
        return child;
    for (uint32_t i = 0; i < parent->strand_count; i++) {
        struct flp_strand strand = parent->strands[i];
        strand.ready = parent->ready;
        if (!inherit(lineage, child, strand, derived))
            return NULL;
    }
    return child;
}

bool flp_origin_reach(struct flp_origin *origin, uint32_t sink, bool *first_time)
{
    *first_time = origin->fate != FLP_FATE_ARRIVED;
    if (*first_time) {
        origin->fate = FLP_FATE_ARRIVED;
        origin->first_sink = sink;
    }
    if (origin->first_sink == sink)
        return true;
    for (size_t i = 0; i < origin->other_sinks.count; i++)
        if (origin->other_sinks.at[i] == sink)
            return true;
    uint32_t *reached = flp_array_push(&origin->other_sinks);
    if (reached)
        *reached = sink;
    *first_time = true;
    return reached != NULL;
}

enum flp_fate flp_fate_of(const struct flp_event *ending)
{
    if (ending->kind == FLP_EVENT_DROPPED)
        return ending->detail == FLP_DROP_FLUSH ? FLP_FATE_FLUSHED : FLP_FATE_DROPPED;
    return ending->kind == FLP_EVENT_DONE ? FLP_FATE_ARRIVED : FLP_FATE_ABSORBED;
}

int64_t flp_lineage_oldest_due(const struct flp_lineage *lineage, int64_t now)
{
    for (size_t slot = 0; slot < lineage->items.capacity; slot++) {
        const struct flp_live_item *item = lineage->items.slots[slot].pointer;
        for (uint32_t i = 0; item && i < item->strand_count; i++) {
            const struct flp_origin *origin = item->strands[i].origin;
            now = FLP_MIN(now, origin->born - FLP_MAX(origin->lag, 0));
        }
    }
    return now;
}

void flp_lineage_drop_trails(struct flp_lineage *lineage)
{
    for (size_t slot = 0; slot < lineage->items.capacity; slot++) {
        struct flp_live_item *item = lineage->items.slots[slot].pointer;
        for (uint32_t i = 0; item && i < item->strand_count; i++) {
            flp_trail_release(&lineage->legs, item->strands[i].trail);
            item->strands[i].trail = NULL;
        }
    }
}

void flp_lineage_finish(struct flp_lineage *lineage)
{
    end_items_before(lineage, UINT64_MAX);
}

void flp_lineage_free(struct flp_lineage *lineage)
{
    flp_lineage_finish(lineage);
    flp_map_free(&lineage->items);
    flp_leg_pool_free(&lineage->legs);
    free(lineage->fates.at);
}
