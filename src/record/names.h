/* The shared table of names. */
#ifndef FLP_RECORD_NAMES_H
#define FLP_RECORD_NAMES_H

#include "record/shared.h"

/* Finds or adds an entry, and returns its id; 0 if there is no room. Any text may be NULL. Without
 * `has_options`, an entry that exists keeps its own. */
uint32_t flp_names_declare(struct flp_entry entry, const char *name, const char *scope,
                           const char *text, bool has_options);

#endif
