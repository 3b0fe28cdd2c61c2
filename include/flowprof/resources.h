/* Resource loading, on top of the record API: what `flowprof resources` reports on.
 *
 * A resource is acquired, then loaded on any thread, then deployed on the main one. It is an item,
 * and each step is a span. What is acquired inside a load or a deployment is a dependency of it.
 *
 * The contract at the top of <flowprof/flowprof.h> holds here too, with one exception: a process's
 * first call while recording takes a short lock. Text is cut at 488 bytes and may be NULL. */
#ifndef FLOWPROF_RESOURCES_H
#define FLOWPROF_RESOURCES_H

#include <flowprof/flowprof.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Steps ---- */

/* This thread asks for a resource that is neither resident nor on its way; flp_end() closes the
 * span. A synchronous request loads and deploys before that. An asynchronous one hands the result
 * to a loader. While nothing records the result is 0, which every call accepts. */
static inline flp_item flp_acquire_begin(const char *url, bool asynchronous);

/* The resource, of a `type` such as "mesh", is read and decoded. End the span before the thread
 * that deploys can see the resource. One that fails ends here. */
static inline void flp_load_begin(flp_item resource, const char *type);
static inline void flp_load_end(flp_item resource, bool success);

/* The resource is made ready for use, and its item ends. If there is nothing to do, call one
 * straight after the other. */
static inline void flp_deploy_begin(flp_item resource);
static inline void flp_deploy_end(flp_item resource, bool success);

/* This thread is blocked until a loader has finished with `url`; flp_end() closes the span. */
static inline void flp_stall_begin(const char *url);

/* ---- Contexts ----
 * These say where steps happen, as does any other span; flp_end() closes them. Reports and exports
 * on resources keep only those with a step inside. The others cost the recording a few bytes. */

/* The main loop starts its turn `number`, which is below 2^62. */
static inline void flp_iteration_begin(uint64_t number);

/* `stage` starts, with a word on this particular run of it, such as the name of a scene. */
static inline void flp_context_begin(flp_stage stage, const char *description);

/* ---- The bodies, as in <flowprof/inline.h> ---- */

FLP_API flp_item flp_record_acquire_begin(const char *url, bool asynchronous);
FLP_API void flp_record_load_begin(flp_item resource, const char *type);
FLP_API void flp_record_load_end(flp_item resource, bool success);
FLP_API void flp_record_deploy_begin(flp_item resource);
FLP_API void flp_record_deploy_end(flp_item resource, bool success);
FLP_API void flp_record_stall_begin(const char *url);
FLP_API void flp_record_iteration_begin(uint64_t number);
FLP_API void flp_record_context_begin(flp_stage stage, const char *description);

static inline flp_item flp_acquire_begin(const char *url, bool asynchronous)
{
    return FLP_ON ? flp_record_acquire_begin(url, asynchronous) : 0;
}

static inline void flp_load_begin(flp_item resource, const char *type)
{
    if (FLP_ON)
        flp_record_load_begin(resource, type);
}

static inline void flp_load_end(flp_item resource, bool success)
{
    if (FLP_ON)
        flp_record_load_end(resource, success);
}

static inline void flp_deploy_begin(flp_item resource)
{
    if (FLP_ON)
        flp_record_deploy_begin(resource);
}

static inline void flp_deploy_end(flp_item resource, bool success)
{
    if (FLP_ON)
        flp_record_deploy_end(resource, success);
}

static inline void flp_stall_begin(const char *url)
{
    if (FLP_ON)
        flp_record_stall_begin(url);
}

static inline void flp_iteration_begin(uint64_t number)
{
    if (FLP_ON)
        flp_record_iteration_begin(number);
}

static inline void flp_context_begin(flp_stage stage, const char *description)
{
    if (FLP_ON)
        flp_record_context_begin(stage, description);
}

#ifdef __cplusplus
}
#endif

#endif
