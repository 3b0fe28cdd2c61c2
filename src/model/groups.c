#include "model/groups.h"

#include "model/features.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const char *flp_group_members(const struct flp_catalog *catalog, const char *name)
{
    char key[256];
    const int length = snprintf(key, sizeof key, FLP_FEATURE_GROUP "%s", name);
    const char *list = length < (int)sizeof key ? flp_catalog_metadata(catalog, key) : NULL;
    return list && *list ? list : NULL;
}

void flp_put_member(struct flp_buffer *list, uint64_t rank)
{
    char text[32];
    snprintf(text, sizeof text, "%s%" PRIu64, list->size ? "," : "", rank);
    flp_put_bytes(list, flp_bytes_of(text));
}

bool flp_take_member(const char **list, uint64_t *rank)
{
    const char *start = *list;
    char *end;
    *rank = strtoull(start, &end, 10);
    *list = end + (*end == ',');
    return end != start;
}
