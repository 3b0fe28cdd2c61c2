#include "analysis/diff/metadata.h"

#include "model/features.h"

#include <string.h>

/* No two runs agree on these. */
static const char *const passing_keys[] = { FLP_CONTEXT_START, FLP_CONTEXT_DURATION };

static bool is_passing(const char *key)
{
    for (size_t i = 0; i < FLP_COUNT(passing_keys); i++)
        if (strcmp(key, passing_keys[i]) == 0)
            return true;
    return false;
}

/* Keeps the first in the alphabet, so that the order of the runs does not matter. */
static bool add_value(struct flp_diff_values *values, const char *value)
{
    const size_t room = FLP_COUNT(values->at);
    size_t place = 0;
    values->runs++;
    while (place < values->count && strcmp(values->at[place], value) < 0)
        place++;
    if (place < values->count && strcmp(values->at[place], value) == 0)
        return true;
    values->has_more |= values->count == room;
    char *copy = place < room ? strdup(value) : NULL;
    if (!copy)
        return place == room;
    if (values->count == room)
        free(values->at[--values->count]);
    for (size_t i = values->count++; i > place; i--)
        values->at[i] = values->at[i - 1];
    values->at[place] = copy;
    return true;
}

/* NULL for want of memory. */
static struct flp_diff_key *entry_for(struct flp_differ *differ, const char *key)
{
    for (uint64_t hash = flp_hash_key(flp_bytes_of(key));; hash += FLP_MAP_NEXT_HASH) {
        struct flp_diff_key *entry = flp_keyed_get(&differ->metadata, hash);
        if (entry && !entry->key)
            return (entry->key = strdup(key)) ? entry : NULL;
        if (!entry || strcmp(entry->key, key) == 0)
            return entry;
    }
}

static bool take_pair(struct flp_differ *differ, enum flp_side side, const struct flp_pair *pair)
{
    if (flp_is_caveat(pair->key))
        return flp_pairs_put(&differ->sides[side].caveats, pair->key, pair->value);
    if (is_passing(pair->key))
        return true;
    struct flp_diff_key *entry = entry_for(differ, pair->key);
    return entry && add_value(&entry->sides[side], pair->value);
}

bool flp_differ_take_metadata(struct flp_differ *differ, enum flp_side side,
                              const struct flp_pairs *metadata)
{
    const bool is_first = !differ->sides[FLP_OLD].runs && !differ->sides[FLP_NEW].runs;
    bool ok = !is_first || flp_pairs_put_all(&differ->first_metadata, metadata);
    if (!differ->clash)
        differ->clash = flp_features_clash(&differ->first_metadata, metadata);
    for (size_t i = 0; ok && i < metadata->count; i++)
        ok = take_pair(differ, side, &metadata->at[i]);
    return ok;
}

/* A key with many values on both sides, such as a host in a fleet, tells runs apart but not sides.
 */
static bool tells_sides_apart(const struct flp_diff_key *key)
{
    const struct flp_diff_values *old = &key->sides[FLP_OLD], *new = &key->sides[FLP_NEW];
    if (old->has_more || new->has_more)
        return old->has_more != new->has_more;
    bool differs = old->count != new->count;
    for (size_t i = 0; !differs && i < old->count; i++)
        differs = strcmp(old->at[i], new->at[i]) != 0;
    return differs;
}

/* Keys with few values first, for they are the likeliest to be what was changed. */
static int by_plainness(const void *left, const void *right)
{
    const struct flp_diff_key *a = left, *b = right;
    const int order = FLP_COMPARE(FLP_MAX(a->sides[FLP_OLD].count, a->sides[FLP_NEW].count),
                                  FLP_MAX(b->sides[FLP_OLD].count, b->sides[FLP_NEW].count));
    return order ? order : strcmp(a->key, b->key);
}

bool flp_differ_report_metadata(struct flp_differ *differ, struct flp_diff *out)
{
    if (!flp_array_reserve(&out->metadata, differ->metadata.count))
        return false;
    for (size_t i = 0; i < differ->metadata.count; i++)
        if (tells_sides_apart(&differ->metadata.at[i])) {
            out->metadata.at[out->metadata.count++] = differ->metadata.at[i];
            differ->metadata.at[i] = (struct flp_diff_key){ 0 };
        }
    flp_array_sort(&out->metadata, by_plainness);
    return true;
}
