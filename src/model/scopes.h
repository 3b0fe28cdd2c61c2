/* A scope may begin with its process, as in "camera[4711]/pipeline0". That sets apart the stages of
 * one run, but would also keep those of separate runs from ever being the same. */
#ifndef FLP_MODEL_SCOPES_H
#define FLP_MODEL_SCOPES_H

#include "model/catalog.h"

/* Calls the processes "camera", "camera[#2]" and so on, in the order of their first names. If one
 * program did all the work in the catalog's digest, its name goes too, as another build may have
 * another. Declare no name afterwards. Fails only for want of memory. */
bool flp_scopes_forget_pids(struct flp_catalog *catalog);

#endif
