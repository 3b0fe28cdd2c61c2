#include "formats/chakra/export_groups.h"

#include "formats/chakra/schema.h"
#include "model/groups.h"

#include <inttypes.h>
#include <stdio.h>

struct et_membership {
    uint32_t rank, key;
};

static struct et_group *group_of(const struct et_groups *groups, uint32_t key)
{
    return &groups->list.at[flp_map_find(&groups->list.index, key)->index];
}

static void put_rank(struct flp_buffer *ranks, uint64_t rank)
{
    char text[32];
    snprintf(text, sizeof text, "%s%" PRIu64, ranks->size ? ", " : "", rank);
    flp_put_bytes(ranks, flp_bytes_of(text));
}

static int by_rank(const void *left, const void *right)
{
    const struct et_membership *a = left, *b = right;
    return a->rank != b->rank ? FLP_COMPARE(a->rank, b->rank) : FLP_COMPARE(a->key, b->key);
}

static bool list_memberships(struct et_groups *groups, const struct flp_job *job)
{
    struct flp_map seen = { 0 };
    bool ok = true;
    for (size_t i = 0; ok && i < job->exchanges.count; i++) {
        const struct et_membership membership = { flp_job_rank_of(job, job->exchanges.at[i].node),
                                                  job->exchanges.at[i].group };
        const uint64_t pair = flp_map_pair(membership.rank, membership.key);
        if (membership.key == 0 || flp_map_find(&seen, pair))
            continue;
        ok = flp_map_insert(&seen, pair) && flp_keyed_get(&groups->list, membership.key) &&
             flp_array_reserve(&groups->memberships, groups->memberships.count + 1);
        if (ok)
            groups->memberships.at[groups->memberships.count++] = membership;
    }
    flp_map_free(&seen);
    flp_array_sort(&groups->memberships, by_rank);
    return ok;
}

/* PyTorch names some groups by a hash. Those get numbers that no other has. */
static void number_groups(struct et_groups *groups, const struct flp_catalog *catalog)
{
    uint64_t highest = 0;
    for (size_t i = 0; i < groups->memberships.count; i++) {
        const char *name = catalog->names.at[groups->memberships.at[i].key].name;
        if (et_group_is_numbered(name))
            highest = FLP_MAX(highest, strtoull(name, NULL, 10));
    }
    for (size_t i = 0; i < groups->memberships.count; i++) {
        const uint32_t key = groups->memberships.at[i].key;
        const char *name = catalog->names.at[key].name;
        struct et_group *group = group_of(groups, key);
        if (et_group_is_numbered(name))
            snprintf(group->number, sizeof group->number, "%s", name);
        else if (!*group->number)
            snprintf(group->number, sizeof group->number, "%" PRIu64, ++highest);
    }
}

/* A group that the trace does not list is the ranks that use it, if none is missing. */
bool flp_et_groups_find(struct et_groups *groups, const struct flp_job *job)
{
    if (!list_memberships(groups, job))
        return false;
    number_groups(groups, job->catalog);
    const bool has_every_rank = flp_job_world_size(job) == job->ranks.count;
    for (size_t i = 0; i < groups->memberships.count; i++) {
        const struct et_membership *membership = &groups->memberships.at[i];
        struct et_group *group = group_of(groups, membership->key);
        const char *listed =
            flp_group_members(job->catalog, job->catalog->names.at[membership->key].name);
        if (!listed && has_every_rank)
            put_rank(&group->ranks, membership->rank);
        else if (listed && group->ranks.size == 0)
            for (uint64_t rank; flp_take_member(&listed, &rank);)
                put_rank(&group->ranks, rank);
        if (group->ranks.failed)
            return false;
    }
    return true;
}

const char *flp_et_group_number(const struct et_groups *groups, uint32_t key)
{
    return group_of(groups, key)->number;
}

/* A Python list of one string, which holds JSON. */
void flp_et_put_groups(struct et_groups *groups, uint32_t rank, struct flp_buffer *out)
{
    bool any = false;
    for (; groups->written < groups->memberships.count; groups->written++) {
        const struct et_membership *membership = &groups->memberships.at[groups->written];
        const struct et_group *group = group_of(groups, membership->key);
        if (membership->rank != rank)
            break;
        if (group->ranks.size == 0)
            continue;
        flp_put_bytes(out, flp_bytes_of(any ? ", {\"pg_name\": \"" : "['[{\"pg_name\": \""));
        flp_put_bytes(out, flp_bytes_of(group->number));
        flp_put_bytes(out, flp_bytes_of("\", \"ranks\": ["));
        flp_put_bytes(out, flp_buffer_bytes(&group->ranks));
        flp_put_bytes(out, flp_bytes_of("]}"));
        any = true;
    }
    if (any)
        flp_put_bytes(out, flp_bytes_of("]']"));
}

void flp_et_groups_free(struct et_groups *groups)
{
    for (size_t i = 0; i < groups->list.count; i++)
        flp_buffer_free(&groups->list.at[i].ranks);
    flp_keyed_free(&groups->list);
    free(groups->memberships.at);
}
