/* How much of the machine a command that reads traces may use. */
#ifndef FLP_CLI_COMMON_BUDGET_H
#define FLP_CLI_COMMON_BUDGET_H

#include "cli/common/options.h"

/* As the flags set it; 0 for all that there is. */
extern struct cli_budget {
    uint64_t threads, memory;
} cli_budget;

/* clang-format off */
#define CLI_BUDGET_OPTIONS \
    { "jobs", 'j', CLI_COUNT, &cli_budget.threads, "N", "read on this many cores; all by default" }, \
    { "memory", 0, CLI_BYTES, &cli_budget.memory, "SIZE", "stop before using more, as in 8G; by default what is free" }
/* clang-format on */

size_t cli_budget_threads(void);

/* No more than can each hold so many files open. */
size_t cli_budget_threads_with_files(size_t each);

/* What the process may grow to, within the machine's free memory and its cgroups' limits. */
uint64_t cli_budget_memory(void);

/* For threads that build and free much the same again and again. Each then keeps a few megabytes,
 * and no longer holds up the others while the kernel takes pages back and hands them out anew. */
void cli_budget_keep_freed_memory(void);

/* What it holds now; 0 if that is unknown. */
uint64_t cli_memory_in_use(void);

#endif
