/* Works out which ranks take part in each exchange, and who its peer is in the whole job. */
#include "model/groups.h"
#include "formats/pytorch/run.h"
#include "formats/pytorch/snippet.h"
#include "model/features.h"

#include <inttypes.h>
#include <stdio.h>

#define MAX_MEMBERS ((size_t)1 << 24) /* of all groups together */

struct group {
    uint32_t name;       /* a symbol; 0 for all ranks */
    size_t first, count; /* of its members; none if they are unknown */
};

struct resolving {
    struct flp_pt_run *run;
    FLP_KEYED(struct group) groups; /* by what was told of each */
    struct flp_map declared;        /* by rank and name: an index into the groups */
    struct flp_map lists;           /* by name: the symbol of the list of its members */
    FLP_ARRAY(uint32_t) members;
};

static int64_t world_size(const struct resolving *self)
{
    self->run->premises.uses_world_size = true;
    return self->run->premises.world_size;
}

static void add_member(struct resolving *self, int64_t rank, bool *is_sound)
{
    *is_sound &= rank >= 0 && rank < FLP_MAX_RANKS && self->members.count < MAX_MEMBERS;
    if (*is_sound)
        flp_pt_append(self->run, &self->members, (uint32_t)rank);
}

/* Kineto leaves the middle out of a long list. */
static bool add_listed(struct resolving *self, uint32_t list)
{
    struct flp_cursor items = flp_pt_items(flp_te_text(&self->run->te, list));
    bool is_sound = !flp_cursor_at_end(&items);
    for (struct flp_bytes item; is_sound && flp_pt_next_item(&items, &item);)
        add_member(self, flp_pt_number(item), &is_sound);
    return is_sound;
}

static bool add_spaced(struct resolving *self, const struct flp_pt_group_terms *terms)
{
    const bool is_world = terms->size == world_size(self);
    const int64_t first = is_world ? 0 : terms->first;
    const int64_t stride = is_world || terms->size == 1 ? 1 : terms->stride;
    bool is_sound = first >= 0 && first < FLP_MAX_RANKS && stride > 0 && stride < FLP_MAX_RANKS &&
                    terms->size > 0 && terms->size <= FLP_MAX_RANKS &&
                    first + (terms->size - 1) * stride < FLP_MAX_RANKS;
    for (int64_t i = 0; is_sound && i < terms->size; i++)
        add_member(self, first + i * stride, &is_sound);
    return is_sound;
}

static uint32_t symbol_of_list(struct resolving *self, const struct group *group)
{
    struct flp_buffer *text = &self->run->te.text;
    text->size = 0;
    for (size_t i = 0; i < group->count; i++)
        flp_put_member(text, self->members.at[group->first + i]);
    return flp_pt_symbol(self->run, flp_buffer_bytes(text));
}

/* Gives the name to these members, unless others have it. */
static bool claim_name(struct resolving *self, uint32_t name, uint32_t list)
{
    struct flp_map_entry *entry = name ? flp_map_insert(&self->lists, name) : NULL;
    if (!name || !flp_pt_got(self->run, entry))
        return false;
    if (entry->index == 0) {
        const struct flp_bytes text = flp_te_text(&self->run->te, name);
        char key[256];
        snprintf(key, sizeof key, FLP_FEATURE_GROUP "%.*s", (int)text.size,
                 (const char *)text.data);
        flp_pt_set_metadata(self->run, key, flp_te_text(&self->run->te, list));
        entry->index = list;
    }
    return entry->index == list;
}

/* A group with no name, or with one that other ranks use for another, is called for its members. */
static void name_group(struct resolving *self, struct group *group)
{
    const uint32_t list = symbol_of_list(self, group);
    const struct flp_bytes given = flp_te_text(&self->run->te, group->name);
    if (given.size < 128 && claim_name(self, group->name, list))
        return;
    char name[256];
    const uint32_t *members = self->members.at + group->first;
    snprintf(name, sizeof name, "%.*s%s%zu from rank %" PRIu32 " to %" PRIu32,
             (int)FLP_MIN(given.size, 128), (const char *)given.data, given.size ? ": " : "",
             group->count, members[0], members[group->count - 1]);
    group->name = flp_pt_symbol(self->run, flp_bytes_of(name));
    claim_name(self, group->name, list);
}

static struct group make_group(struct resolving *self, const struct flp_pt_group_terms *terms)
{
    struct group group = { terms->name, self->members.count, 0 };
    if (!add_listed(self, terms->list)) {
        self->members.count = group.first;
        if (!add_spaced(self, terms))
            self->members.count = group.first;
    }
    group.count = self->members.count - group.first;
    self->run->premises.has_subgroups |= group.count && (int64_t)group.count < world_size(self);
    if (group.count)
        name_group(self, &group);
    return group;
}

/* NULL for want of memory. */
static const struct group *group_for(struct resolving *self, const struct flp_pt_group_terms *terms)
{
    uint64_t key = flp_te_mix(flp_map_pair(terms->name, terms->list), (uint64_t)terms->size);
    key = flp_te_mix(flp_te_mix(key, (uint64_t)terms->first), (uint64_t)terms->stride);
    const size_t known = self->groups.count;
    struct group *group = flp_keyed_get(&self->groups, key ? key : 1);
    if (flp_pt_got(self->run, group) && self->groups.count > known)
        *group = make_group(self, terms);
    return group;
}

static void declare(struct resolving *self, const struct flp_pt_origin *origin, uint32_t rank)
{
    for (size_t i = 0; i < origin->groups.count; i++) {
        const struct group *group = group_for(self, &origin->groups.at[i]);
        if (!group || group->count == 0)
            continue;
        struct flp_map_entry *entry =
            flp_map_insert(&self->declared, flp_map_pair(rank, origin->groups.at[i].name));
        if (flp_pt_got(self->run, entry))
            entry->index = (size_t)(group - self->groups.at);
    }
}

/* Old traces give only the size of a group. A smaller one than the world must then not be matched
 * with any other rank's. */
static struct group group_apart(struct resolving *self, int64_t size, uint32_t rank)
{
    char name[64];
    snprintf(name, sizeof name, "%" PRId64 " with rank %" PRIu32, size, rank);
    flp_pt_caveat(self->run, FLP_PT_UNKNOWN_GROUP,
                  "An exchange of rank %" PRIu32 " is in a group of %" PRId64
                  " whose members the trace does not tell, and is matched with no other rank's.",
                  rank, size);
    return (struct group){ .name = flp_pt_symbol(self->run, flp_bytes_of(name)) };
}

/* Another group of all ranks keeps its name, since its exchanges have an order of their own. */
static bool is_everyone(const struct resolving *self, const struct flp_pt_group_terms *terms)
{
    return terms->name ? flp_is_word(flp_te_text(&self->run->te, terms->name), FLP_PT_DEFAULT_GROUP)
                       : terms->size >= world_size(self);
}

static struct group resolve(struct resolving *self, struct flp_pt_group_terms terms, uint32_t rank)
{
    const struct group everyone = { 0 };
    const bool is_untold = !terms.name && !terms.list && terms.size == FLP_UNKNOWN;
    struct flp_pt_premises *premises = &self->run->premises;
    premises->assumes_no_subgroups |= is_untold && !premises->has_subgroups;
    if (is_untold && premises->has_subgroups)
        flp_pt_caveat(self->run, FLP_PT_UNNAMED_GROUP,
                      "An exchange of rank %" PRIu32 " does not name its process group, and is "
                      "taken to involve all ranks.",
                      rank);
    if (is_untold || is_everyone(self, &terms))
        return everyone;
    const struct flp_map_entry *entry =
        flp_map_find(&self->declared, flp_map_pair(rank, terms.name));
    if (entry)
        return self->groups.at[entry->index];
    if (terms.size == 1)
        terms.first = rank;
    const struct group *group = group_for(self, &terms);
    if (!group)
        return everyone;
    return group->name ? *group : group_apart(self, FLP_MAX(terms.size, 0), rank);
}

static void settle(struct resolving *self, struct flp_pt_talk *talk, uint32_t rank, bool is_nccl)
{
    struct flp_pt_terms *terms = &talk->terms;
    const struct group group = resolve(self, terms->group, rank);
    talk->group = group.name;
    if (terms->peer == FLP_UNKNOWN && !group.name)
        terms->peer = terms->rank_in_group;
    else if (terms->peer == FLP_UNKNOWN && (uint64_t)terms->rank_in_group < group.count)
        terms->peer = self->members.at[group.first + (size_t)terms->rank_in_group];
    if (terms->tag == FLP_UNKNOWN && is_nccl)
        terms->tag = 0; /* it has no use for them */
}

static void settle_trace(struct resolving *self, const struct flp_pt_trace *trace)
{
    struct flp_pt_run *run = self->run;
    for (size_t i = 0; run->talks.count && i < trace->nodes.count; i++) {
        const uint32_t exchange = trace->nodes.at[i];
        if (run->nodes.at[exchange].role != FLP_NODE_EXCHANGE)
            continue;
        const bool is_nccl = flp_pt_meaning_of(run, exchange) != FLP_PT_HOST_EXCHANGE;
        for (uint32_t row = exchange; row != FLP_PT_NONE;
             row = flp_pt_talk(run, row)->next_in_batch)
            settle(self, flp_pt_talk(run, row), trace->rank, is_nccl);
    }
}

/* Where no file states it, it is the least that will do. */
static int64_t world_size_of(const struct flp_pt_run *run)
{
    if (run->overview.world_size > 0)
        return run->overview.world_size;
    int64_t size = (int64_t)run->last_ids.count; /* one above the highest rank */
    for (size_t i = 0; i < run->talks.count; i++)
        size = FLP_MAX(size, run->talks.at[i].terms.group.size);
    return size;
}

void flp_pt_resolve_groups(struct flp_pt_run *run)
{
    struct resolving self = { .run = run };
    run->premises.world_size = world_size_of(run);
    for (size_t i = 0; i < run->traces.count; i++) {
        const struct flp_pt_trace *trace = &run->traces.at[i];
        if (trace->host != FLP_PT_NONE)
            declare(&self, &run->hosts.at[trace->host].origin, trace->rank);
        declare(&self, &trace->origin, trace->rank);
    }
    for (size_t i = 0; i < run->traces.count; i++)
        settle_trace(&self, &run->traces.at[i]);
    flp_keyed_free(&self.groups);
    flp_map_free(&self.declared);
    flp_map_free(&self.lists);
    free(self.members.at);
}
