#include "formats/kanzi/names.h"

const char *const flp_kanzi_step_keys[KANZI_STEPS] = { "AcquireContext", "LoadingContext",
                                                       "DeploymentContext" };

/* In both tables the first row that fits is the one to write. */
static const struct {
    const char *name;
    enum flp_role role;
} kinds[] = {
    { "MainLoop", FLP_ROLE_ITERATION },
    { "ResourceAcquire", FLP_ROLE_ACQUIRE },
    { "AcquireAnonymousResource", FLP_ROLE_ACQUIRE },
    { "ResourceLoading", FLP_ROLE_LOAD },
    { "ResourceDeployment", FLP_ROLE_DEPLOY },
    { "WaitingLoadingQueueTaskCompletion", FLP_ROLE_STALL },
};

#define ANY_CONTEXT FLP_ROLE_NONE

static const struct field {
    const char *name;
    enum flp_role role;
    enum flp_resource_key key;
} fields[] = {
    { "ContextID", ANY_CONTEXT, FLP_KEY_CONTEXT_ID },
    { "DependenciesDuration", ANY_CONTEXT, FLP_KEY_DEPENDENCIES_NS },
    { "Description", ANY_CONTEXT, FLP_KEY_DESCRIPTION },
    { "MainLoopCounter", FLP_ROLE_ITERATION, FLP_KEY_ITERATION },
    { "AcquireAsynchronously", FLP_ROLE_ACQUIRE, FLP_KEY_ASYNCHRONOUS },
    { "ResourceUrl", FLP_ROLE_ACQUIRE, FLP_KEY_URL },
    { "LoadedResourceID", FLP_ROLE_LOAD, FLP_KEY_RESOURCE_ID },
    { "LoadedResourceType", FLP_ROLE_LOAD, FLP_KEY_TYPE },
    { "LoadedResourceUrl", FLP_ROLE_LOAD, FLP_KEY_URL },
    { "ResourceLoadingDuration", FLP_ROLE_LOAD, FLP_KEY_OWN_NS },
    { "DeployedResourceID", FLP_ROLE_DEPLOY, FLP_KEY_RESOURCE_ID },
    { "DeployedResourceType", FLP_ROLE_DEPLOY, FLP_KEY_TYPE },
    { "DeployedResourceUrl", FLP_ROLE_DEPLOY, FLP_KEY_URL },
    /* The manual's examples have the first of these, and its table the second. */
    { "DeploymentDuration", FLP_ROLE_DEPLOY, FLP_KEY_OWN_NS },
    { "ResourceLoadingDuration", FLP_ROLE_DEPLOY, FLP_KEY_OWN_NS },
    { "ResourceUrl", FLP_ROLE_STALL, FLP_KEY_URL }, /* our addition */
    { "ResourceID", KANZI_SAMPLE, FLP_KEY_RESOURCE_ID },
    { "ResourceType", KANZI_SAMPLE, FLP_KEY_TYPE },
    { "ResourceUrl", KANZI_SAMPLE, FLP_KEY_URL },
    { "Success", KANZI_SAMPLE, FLP_KEY_SUCCESS },
    { "LoadingDuration", KANZI_SAMPLE, FLP_KEY_LOAD_NS },
    /* Unlike a context's, this one includes the dependencies. */
    { "DeploymentDuration", KANZI_SAMPLE, FLP_KEY_DEPLOY_TOTAL_NS },
};

enum flp_role flp_kanzi_role_of(const char *context_name)
{
    for (size_t i = 0; i < FLP_COUNT(kinds); i++)
        if (strcmp(kinds[i].name, context_name) == 0)
            return kinds[i].role;
    return FLP_ROLE_NONE;
}

const char *flp_kanzi_name_of(enum flp_role role)
{
    for (size_t i = 0; i < FLP_COUNT(kinds); i++)
        if (kinds[i].role == role)
            return kinds[i].name;
    return "";
}

static bool applies(const struct field *field, enum flp_role role)
{
    return field->role == role || (field->role == ANY_CONTEXT && role != KANZI_SAMPLE);
}

enum flp_resource_key flp_kanzi_key_of(enum flp_role role, const char *field)
{
    for (size_t i = 0; i < FLP_COUNT(fields); i++)
        if (applies(&fields[i], role) && strcmp(fields[i].name, field) == 0)
            return fields[i].key;
    return FLP_KEY_OTHER;
}

const char *flp_kanzi_field_of(enum flp_role role, enum flp_resource_key key)
{
    for (size_t i = 0; i < FLP_COUNT(fields); i++)
        if (applies(&fields[i], role) && fields[i].key == key)
            return fields[i].name;
    return NULL;
}
