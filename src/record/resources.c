/* Resource loading as ordinary items, spans and attributes.
 *
 * Every context is recorded, whether or not a step follows. Holding one back until it matters would
 * lose its true beginning, since the collector dates a late record at its watermark. */
#include "base/resource_names.h"

#include <flowprof/resources.h>

#include <errno.h>
#include <pthread.h>

struct handles {
    flp_stage asynchronous_source, synchronous_source, ready;
    flp_stage acquire, load, deploy, stall, iteration;
    flp_stream to_load, to_deploy;
    flp_key url, type, asynchronous, success, number, description;
};

static struct handles declared;

static flp_stage declare_stage(const char *name, const char *type)
{
    const struct flp_stage_opts opts = { sizeof opts, FLP_RESOURCE_SCOPE, type };
    return flp_record_declare_stage(name, &opts);
}

static flp_stage declare_source(const char *name)
{
    const struct flp_stage_opts opts = { sizeof opts, FLP_RESOURCE_SCOPE, NULL };
    return flp_record_declare_source(name, &opts);
}

static flp_stream declare_stream(const char *name, flp_stage from, flp_stage to)
{
    const struct flp_stream_opts opts = {
        .size = sizeof opts, .scope = FLP_RESOURCE_SCOPE, .from = from, .to = to
    };
    return flp_record_declare_stream(name, &opts);
}

static void declare_all(void)
{
    declared.asynchronous_source = declare_source(FLP_SOURCE_ASYNCHRONOUS);
    declared.synchronous_source = declare_source(FLP_SOURCE_SYNCHRONOUS);
    declared.ready = declare_stage(FLP_SINK_READY, NULL);
    declared.acquire = declare_stage("acquire", FLP_TYPE_ACQUIRE);
    declared.load = declare_stage("load", FLP_TYPE_LOAD);
    declared.deploy = declare_stage("deploy", FLP_TYPE_DEPLOY);
    declared.stall = declare_stage("stall", FLP_TYPE_STALL);
    declared.iteration = declare_stage("main-loop", FLP_TYPE_ITERATION);
    declared.to_load = declare_stream(FLP_STREAM_TO_LOAD, declared.acquire, declared.load);
    declared.to_deploy = declare_stream(FLP_STREAM_TO_DEPLOY, declared.load, declared.deploy);
    declared.url = flp_record_declare_key(FLP_ATTRIBUTE_URL);
    declared.type = flp_record_declare_key(FLP_ATTRIBUTE_TYPE);
    declared.asynchronous = flp_record_declare_key(FLP_ATTRIBUTE_ASYNCHRONOUS);
    declared.success = flp_record_declare_key(FLP_ATTRIBUTE_SUCCESS);
    declared.number = flp_record_declare_key(FLP_ATTRIBUTE_ITERATION);
    declared.description = flp_record_declare_key(FLP_ATTRIBUTE_DESCRIPTION);
}

static const struct handles *handles(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const int saved_errno = errno;
    (void)pthread_once(&once, declare_all);
    errno = saved_errno;
    return &declared;
}

static void describe(flp_key key, const char *text)
{
    if (text)
        flp_record_attribute_text(key, text);
}

/* Closes a load or a deployment, and the item with it if it failed. */
static void end_step(flp_stage stage, flp_item resource, bool success)
{
    flp_record_attribute_int(handles()->success, success);
    if (!success && resource)
        flp_record_drop(stage, resource, FLP_DROP_ERROR);
    flp_record_end();
}

flp_item flp_record_acquire_begin(const char *url, bool asynchronous)
{
    const struct handles *names = handles();
    const flp_item resource =
        flp_record_born(asynchronous ? names->asynchronous_source : names->synchronous_source);
    flp_record_begin(names->acquire, resource);
    describe(names->url, url);
    flp_record_attribute_int(names->asynchronous, asynchronous);
    if (asynchronous)
        flp_record_send(names->to_load, resource);
    return resource;
}

void flp_record_load_begin(flp_item resource, const char *type)
{
    const struct handles *names = handles();
    flp_record_begin(names->load, resource);
    describe(names->type, type);
}

void flp_record_load_end(flp_item resource, bool success)
{
    const struct handles *names = handles();
    end_step(names->load, resource, success);
    if (success)
        flp_record_send(names->to_deploy, resource);
}

void flp_record_deploy_begin(flp_item resource)
{
    flp_record_begin(handles()->deploy, resource);
}

void flp_record_deploy_end(flp_item resource, bool success)
{
    const struct handles *names = handles();
    end_step(names->deploy, resource, success);
    if (success)
        flp_record_done(names->ready, resource);
}

void flp_record_stall_begin(const char *url)
{
    const struct handles *names = handles();
    flp_record_begin(names->stall, 0);
    describe(names->url, url);
    flp_record_wait(FLP_WAIT_OTHER, 0);
}

void flp_record_iteration_begin(uint64_t number)
{
    const struct handles *names = handles();
    flp_record_begin(names->iteration, 0);
    flp_record_attribute_int(names->number, (int64_t)number);
}

void flp_record_context_begin(flp_stage stage, const char *description)
{
    const struct handles *names = handles();
    flp_record_begin(stage, 0);
    describe(names->description, description);
}
