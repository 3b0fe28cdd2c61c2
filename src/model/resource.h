/* How a trace of any origin tells of resource loading.
 *
 * A resource is an item, born as it is acquired and done once it is deployed, or dropped if it
 * fails. Its steps are spans that name the item, and their stages' types give their roles. What is
 * acquired inside a load or a deployment is a dependency. Any span around a step is a context. */
#ifndef FLP_MODEL_RESOURCE_H
#define FLP_MODEL_RESOURCE_H

#include "model/catalog.h"

enum flp_role {
    FLP_ROLE_NONE,
    FLP_ROLE_ITERATION, /* one turn of the main loop */
    FLP_ROLE_ACQUIRE,   /* the request; one that names no item asks again for what is on its way */
    FLP_ROLE_LOAD,
    FLP_ROLE_DEPLOY,
    FLP_ROLE_STALL, /* a wait for a loader; it names no item */
    FLP_ROLES
};

/* Attributes are integers unless marked. */
enum flp_resource_key {
    FLP_KEY_OTHER,

    /* Of the resource, on any of its steps. */
    FLP_KEY_URL,  /* text; also on a stall, for what is awaited */
    FLP_KEY_TYPE, /* text */
    FLP_KEY_SUCCESS,
    FLP_KEY_RESOURCE_ID,     /* the 64 bits that the input knows it by */
    FLP_KEY_LOAD_NS,         /* as the input states it, for when there is no load span */
    FLP_KEY_DEPLOY_TOTAL_NS, /* as the input states it, with dependencies */

    /* Of the span. */
    FLP_KEY_ASYNCHRONOUS, /* of an acquire */
    FLP_KEY_ITERATION,
    FLP_KEY_DESCRIPTION,     /* text */
    FLP_KEY_CONTEXT_ID,      /* the input has kept this span, so it needs no step inside it */
    FLP_KEY_OWN_NS,          /* replaces its length less the steps inside it */
    FLP_KEY_DEPENDENCIES_NS, /* replaces the sum of own times of the loads and deployments in it */

    /* Instants. */
    FLP_KEY_UNTIMED_RESOURCE, /* has no step; its attributes follow */
    FLP_KEY_MAIN_THREAD,      /* these three replace a judgement by what the thread does */
    FLP_KEY_LOADER_THREAD,
    FLP_KEY_UNKNOWN_THREAD,
    FLP_RESOURCE_KEYS
};

static inline bool flp_role_is_step(enum flp_role role)
{
    return role >= FLP_ROLE_ACQUIRE;
}

/* The steps that have an own time, which counts toward the spans around them. */
static inline bool flp_role_is_work(enum flp_role role)
{
    return role == FLP_ROLE_LOAD || role == FLP_ROLE_DEPLOY;
}

const char *flp_role_type(enum flp_role role);
const char *flp_resource_key_name(enum flp_resource_key key);

bool flp_catalog_has_resources(const struct flp_catalog *catalog);

enum flp_role flp_role_of(const struct flp_name *stage);
enum flp_resource_key flp_resource_key_of(const struct flp_name *key);

#endif
