#include "model/resource.h"

#include "base/resource_names.h"

static const char *const role_types[FLP_ROLES] = {
    [FLP_ROLE_NONE] = "",
    [FLP_ROLE_ITERATION] = FLP_TYPE_ITERATION,
    [FLP_ROLE_ACQUIRE] = FLP_TYPE_ACQUIRE,
    [FLP_ROLE_LOAD] = FLP_TYPE_LOAD,
    [FLP_ROLE_DEPLOY] = FLP_TYPE_DEPLOY,
    [FLP_ROLE_STALL] = FLP_TYPE_STALL,
};

static const char *const key_names[FLP_RESOURCE_KEYS] = {
    [FLP_KEY_OTHER] = "",
    [FLP_KEY_URL] = FLP_ATTRIBUTE_URL,
    [FLP_KEY_TYPE] = FLP_ATTRIBUTE_TYPE,
    [FLP_KEY_SUCCESS] = FLP_ATTRIBUTE_SUCCESS,
    [FLP_KEY_RESOURCE_ID] = "resource.id",
    [FLP_KEY_LOAD_NS] = "resource.load_ns",
    [FLP_KEY_DEPLOY_TOTAL_NS] = "resource.deploy_total_ns",
    [FLP_KEY_ASYNCHRONOUS] = FLP_ATTRIBUTE_ASYNCHRONOUS,
    [FLP_KEY_ITERATION] = FLP_ATTRIBUTE_ITERATION,
    [FLP_KEY_DESCRIPTION] = FLP_ATTRIBUTE_DESCRIPTION,
    [FLP_KEY_CONTEXT_ID] = "context.id",
    [FLP_KEY_OWN_NS] = "context.own_ns",
    [FLP_KEY_DEPENDENCIES_NS] = "context.dependencies_ns",
    [FLP_KEY_UNTIMED_RESOURCE] = "resource.untimed",
    [FLP_KEY_MAIN_THREAD] = "resource.main_thread",
    [FLP_KEY_LOADER_THREAD] = "resource.loader_thread",
    [FLP_KEY_UNKNOWN_THREAD] = "resource.unknown_thread",
};

/* 0 if it is absent. */
static unsigned position_of(const char *text, const char *const *list, unsigned count)
{
    while (--count > 0 && strcmp(list[count], text) != 0)
        continue;
    return count;
}

const char *flp_role_type(enum flp_role role)
{
    return role_types[role];
}

const char *flp_resource_key_name(enum flp_resource_key key)
{
    return key_names[key];
}

enum flp_role flp_role_of(const struct flp_name *stage)
{
    return (enum flp_role)position_of(stage->type, role_types, FLP_ROLES);
}

enum flp_resource_key flp_resource_key_of(const struct flp_name *key)
{
    return (enum flp_resource_key)position_of(key->name, key_names, FLP_RESOURCE_KEYS);
}

bool flp_catalog_has_resources(const struct flp_catalog *catalog)
{
    for (size_t id = 1; id < catalog->names.count; id++)
        if (flp_role_is_work(flp_role_of(&catalog->names.at[id])))
            return true;
    return false;
}
