/* Does numbered tasks on several threads, and takes their results in order, so that what comes of
 * them does not depend on how many threads there were. */
#ifndef FLP_BASE_CREW_H
#define FLP_BASE_CREW_H

#include <stdbool.h>
#include <stddef.h>

/* Embed it as the first member. */
struct flp_tasks {
    /* On any thread, beside other calls of both. */
    void (*work)(struct flp_tasks *self, size_t index);
    /* On the caller's thread, in order. False stops the rest, of which some may have been worked.
     */
    bool (*take)(struct flp_tasks *self, size_t index);
    size_t count;
};

/* At most two results for each thread wait to be taken. With one thread, or if no other can be
 * started, the caller does it all. */
void flp_crew_run(struct flp_tasks *tasks, size_t threads);

#endif
