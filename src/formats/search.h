/* The limit on a reader's search through what is not its own: a log's other lines, or damage. */
#ifndef FLP_FORMATS_SEARCH_H
#define FLP_FORMATS_SEARCH_H

#include "formats/input.h"

#define FLP_MAX_SEARCH_BYTES ((size_t)128 << 20)
#define FLP_MAX_FALSE_STARTS 4000000

struct flp_search {
    const char *wanted; /* for the message */
    uint64_t start;     /* an offset in the input */
    uint64_t false_starts;
};

/* FLP_ERR_DAMAGED once it has gone too far. */
static inline enum flp_status flp_search_check(const struct flp_search *search,
                                               const struct flp_input *in, struct flp_error *err)
{
    if (in->offset - search->start <= FLP_MAX_SEARCH_BYTES &&
        search->false_starts <= FLP_MAX_FALSE_STARTS)
        return FLP_OK;
    return flp_fail_at(err, FLP_ERR_DAMAGED, in->path, search->start,
                       "no %s follows within the limit of %zu MiB or %d false starts; "
                       "the rest is not read",
                       search->wanted, FLP_MAX_SEARCH_BYTES >> 20, FLP_MAX_FALSE_STARTS);
}

#endif
