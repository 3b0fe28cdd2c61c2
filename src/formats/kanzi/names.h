/* Kanzi's names, and what they are in the model. The reader and the writer share them. */
#ifndef FLP_FORMATS_KANZI_NAMES_H
#define FLP_FORMATS_KANZI_NAMES_H

#include "model/resource.h"

#define KANZI_THREADS "ThreadContexts"
#define KANZI_SAMPLES "ResourceProfilingDataSamples"
#define KANZI_MAIN_THREAD "Resource manager main thread"
#define KANZI_LOADER_THREAD "Resource manager loader thread"
#define KANZI_NAME "ContextName"
#define KANZI_START "TimeStamp"
#define KANZI_LENGTH "Duration"
#define KANZI_CHILDREN "DependencyContexts"

/* A sample holds a copy of each of these, in this order. */
enum kanzi_step { KANZI_ACQUIRE, KANZI_LOAD, KANZI_DEPLOY, KANZI_STEPS };
extern const char *const flp_kanzi_step_keys[KANZI_STEPS];

static inline enum flp_role kanzi_role_of_step(enum kanzi_step step)
{
    return (enum flp_role)(FLP_ROLE_ACQUIRE + step);
}

/* FLP_ROLE_NONE for the kinds of context that only say where something happens. */
enum flp_role flp_kanzi_role_of(const char *context_name);

/* The usual kind of context for a role other than FLP_ROLE_NONE. */
const char *flp_kanzi_name_of(enum flp_role role);

/* In place of a role, for the fields of a sample. */
#define KANZI_SAMPLE FLP_ROLES

/* FLP_KEY_OTHER if a context of that role has no such field. */
enum flp_resource_key flp_kanzi_key_of(enum flp_role role, const char *field);

/* NULL if a context of that role has no field for the key. */
const char *flp_kanzi_field_of(enum flp_role role, enum flp_resource_key key);

static inline bool kanzi_key_is_text(enum flp_resource_key key)
{
    return key == FLP_KEY_URL || key == FLP_KEY_TYPE || key == FLP_KEY_DESCRIPTION;
}

static inline bool kanzi_key_is_boolean(enum flp_resource_key key)
{
    return key == FLP_KEY_SUCCESS || key == FLP_KEY_ASYNCHRONOUS;
}

#endif
