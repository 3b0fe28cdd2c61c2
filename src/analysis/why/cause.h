/* The words in which latency is explained. docs/why.md defines them. */
#ifndef FLP_ANALYSIS_WHY_CAUSE_H
#define FLP_ANALYSIS_WHY_CAUSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The native format stores these numbers. */
enum flp_cause_kind {
    FLP_CAUSE_WORK,
    FLP_CAUSE_QUEUE,
    FLP_CAUSE_HOLD,
    FLP_CAUSE_PACE,
    FLP_CAUSE_WAKE,
    FLP_CAUSE_UNKNOWN,
};

struct flp_cause {
    uint32_t kind;    /* enum flp_cause_kind */
    uint32_t stage;   /* 0 if it is charged to nothing */
    uint32_t awaited; /* for a hold: the source or stream waited for, or 0 */
};

/* A stretch of one item's journey. */
struct flp_part {
    int64_t ns;
    struct flp_cause cause;
    uint32_t stream; /* that the item was in, or 0 */
};

struct flp_parts {
    struct flp_part *at;
    size_t count, capacity;
};

static inline bool flp_same_cause(struct flp_cause a, struct flp_cause b)
{
    return a.kind == b.kind && a.stage == b.stage && a.awaited == b.awaited;
}

static inline const char *flp_cause_kind_name(uint32_t kind)
{
    static const char *const names[] = { "work", "queue", "hold", "pace", "wake", "unknown" };
    return names[kind];
}

#endif
