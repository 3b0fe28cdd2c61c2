#include "formats/pytorch/align.h"

#include "base/util.h"

/* Knuth, Morris and Pratt: how much of `pattern` is matched after one more name. */
static size_t advance(const uint32_t *pattern, const uint32_t *table, size_t matched, uint32_t name)
{
    while (matched > 0 && pattern[matched] != name)
        matched = table[matched - 1];
    return matched + (pattern[matched] == name);
}

static struct flp_pt_stretch longest_prefix(struct flp_pt_names pattern, struct flp_pt_names text,
                                            uint32_t *table)
{
    struct flp_pt_stretch best = { 0 };
    const size_t count = FLP_MIN(pattern.count, text.count);
    for (size_t i = 0; i < count; i++)
        table[i] = i ? (uint32_t)advance(pattern.at, table, table[i - 1], pattern.at[i]) : 0;
    for (size_t i = 0, matched = 0; i < text.count && best.length < count; i++) {
        matched = advance(pattern.at, table, matched, text.at[i]);
        if (matched > best.length)
            best = (struct flp_pt_stretch){ 0, i + 1 - matched, matched };
    }
    return best;
}

struct flp_pt_stretch flp_pt_align(struct flp_pt_names left, struct flp_pt_names right,
                                   uint32_t *table)
{
    const struct flp_pt_stretch ahead = longest_prefix(left, right, table);
    const struct flp_pt_stretch behind = longest_prefix(right, left, table);
    return ahead.length >= behind.length
               ? ahead
               : (struct flp_pt_stretch){ behind.right, 0, behind.length };
}
