/* A running process to attach to. Its shared memory is reached through /proc, which the kernel
 * opens only to the process's own user and to root. */
#ifndef FLP_COLLECT_TARGET_H
#define FLP_COLLECT_TARGET_H

#include "collect/collector.h"

struct flp_target {
    pid_t pid;
    int fd; /* a pidfd, or -1 */
};

/* Adds the process to the collector, and switches its recording on. Close it even after a failure.
 */
enum flp_status flp_target_attach(struct flp_target *target, pid_t pid,
                                  struct flp_collector *collector, struct flp_error *err);

bool flp_target_has_ended(const struct flp_target *target);

void flp_target_close(struct flp_target *target);

#endif
