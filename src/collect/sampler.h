/* A filter that adds the scheduler's statistics of the threads whose events pass through it, and
 * notes how many cores they have. It reads one thread's per round, so its cost does not grow with
 * their number. It adds the GPUs' figures too. */
#ifndef FLP_COLLECT_SAMPLER_H
#define FLP_COLLECT_SAMPLER_H

#include "collect/gpu_sampler.h"
#include "model/catalog.h"
#include "model/consumer.h"

#include <sched.h>

struct flp_scheduler_sample {
    int64_t time; /* 0 before the first */
    uint64_t running_ns, ready_ns;
    bool known;
};

struct flp_sampler {
    struct flp_consumer consumer;
    struct flp_consumer *next;
    struct flp_catalog *catalog;
    cpu_set_t cores;                               /* that any of the threads may use */
    FLP_ARRAY(struct flp_scheduler_sample) latest; /* by track */
    uint32_t stalest; /* of the tracks heard from in this round, or 0 */
    struct flp_gpu_sampler gpus;
};

void flp_sampler_init(struct flp_sampler *sampler, struct flp_catalog *catalog,
                      struct flp_consumer *next);
void flp_sampler_free(struct flp_sampler *sampler);

#endif
