/* How much of a stage's time it ran on a core, was ready for one, and slept. */
#ifndef FLP_ANALYSIS_WHY_CPU_H
#define FLP_ANALYSIS_WHY_CPU_H

#include "analysis/why/why.h"

#define FLP_CPU_PENDING 8

struct flp_cpu_track {
    /* Samples wait here until the thread has told what it did between them. */
    struct flp_cpu_sample {
        int64_t time;
        uint64_t cpu_ns;
    } pending[FLP_CPU_PENDING];
    size_t pending_count;
    bool has_samples;
    int64_t scheduled_at; /* 0 before the scheduler's first figures */
    uint64_t scheduled_ns, running_ns, ready_ns;
};

struct flp_cpu_share {
    uint32_t track, stage;
    uint64_t self_ns, cpu_ns;
};

struct flp_cpu {
    const struct flp_usage *usage;
    struct flp_timelines *timelines;
    FLP_KEYED(struct flp_cpu_track) tracks;
    FLP_KEYED(struct flp_cpu_share) shares;
};

/* These fail only for want of memory. The first takes FLP_EVENT_CPU and FLP_EVENT_SCHEDULED. */
bool flp_cpu_take(struct flp_cpu *cpu, const struct flp_event *event);
bool flp_cpu_finish(struct flp_cpu *cpu, struct flp_why *why);

void flp_cpu_free(struct flp_cpu *cpu);

#endif
