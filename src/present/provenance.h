/* Where a file came from, as YAML or JSON. */
#ifndef FLP_PRESENT_PROVENANCE_H
#define FLP_PRESENT_PROVENANCE_H

#include "model/provenance.h"

#include <stdio.h>

/* Without runs, the file is shown as its own one run, and called `name`. */
void flp_provenance_write_yaml(FILE *out, const struct flp_provenance *provenance,
                               const char *name);
void flp_provenance_write_json(FILE *out, const struct flp_provenance *provenance,
                               const char *name);

#endif
