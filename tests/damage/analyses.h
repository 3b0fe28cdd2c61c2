#ifndef FLP_TESTS_DAMAGE_ANALYSES_H
#define FLP_TESTS_DAMAGE_ANALYSES_H

#include "damage/reading.h"

/* Does what `check` and `report` do with each of the file's runs. Between them, those take in the
 * analyses of `summary`, `why`, `whatif`, `ranks` and `resources`. */
void analyse_file(const struct file *file);

#endif
