#include "model/features.h"

static const struct {
    const char *key, *reason;
} clashes[] = {
    { FLP_FEATURE_EXECUTION, "one is an execution trace and another is not, or has other times" },
    { FLP_FEATURE_WAITS, "spans include waiting in one and not in another" },
};

const char *flp_features_clash(const struct flp_pairs *one, const struct flp_pairs *other)
{
    for (size_t i = 0; i < FLP_COUNT(clashes); i++) {
        const char *a = flp_pairs_get(one, clashes[i].key);
        const char *b = flp_pairs_get(other, clashes[i].key);
        if (a && b ? strcmp(a, b) != 0 : a != b)
            return clashes[i].reason;
    }
    return NULL;
}
