/* A scope may begin with its process, as in "camera[4711]/pipeline0". That sets apart the stages of
 * one run, but would also keep those of separate runs from ever being the same. */
#ifndef FLP_MODEL_SCOPES_H
#define FLP_MODEL_SCOPES_H

#include "model/catalog.h"

/* Leaves out a run's only process, and calls several "camera", "camera[#2]" and so on, in the order
 * of their first names. Declare no name afterwards. Fails only for want of memory. */
bool flp_scopes_forget_pids(struct flp_catalog *catalog);

#endif
