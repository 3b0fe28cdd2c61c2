/* Patterns for the names of files. fnmatch() allocates for such patterns, and so can take a name
 * that fits for one that does not. */
#ifndef FLP_BASE_PATTERN_H
#define FLP_BASE_PATTERN_H

#include <stdbool.h>

/* The pattern is never a user's. It may hold, with their meaning in a shell: * and [a-z], @(a|b)
 * for one of those, ?(a|b) for one or none, and +([a-z]) for one character or more. */
bool flp_pattern_fits(const char *pattern, const char *name);

#endif
