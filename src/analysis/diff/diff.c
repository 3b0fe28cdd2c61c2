#include "analysis/diff/diff.h"

#include <stdlib.h>

void flp_diff_key_free(struct flp_diff_key *key)
{
    free(key->key);
    for (int side = 0; side < FLP_SIDES; side++)
        for (size_t i = 0; i < key->sides[side].count; i++)
            free(key->sides[side].at[i]);
}

void flp_diff_free(struct flp_diff *diff)
{
    for (int side = 0; side < FLP_SIDES; side++)
        flp_pairs_free(&diff->sides[side].caveats);
    for (int kind = 0; kind < FLP_FACET_KINDS; kind++) {
        for (size_t i = 0; i < diff->rows[kind].count; i++)
            free(diff->rows[kind].at[i].causes.at);
        free(diff->rows[kind].at);
    }
    for (size_t i = 0; i < diff->metadata.count; i++)
        flp_diff_key_free(&diff->metadata.at[i]);
    free(diff->metadata.at);
    free(diff->checks.at);
    *diff = (struct flp_diff){ 0 };
}
