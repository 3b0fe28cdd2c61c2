/* Writes a trace that came from Chakra as it was. Ids and dependencies are taken from the model, so
 * that a filter can change them; all else comes from the records that the importer kept. */
#ifndef FLP_FORMATS_CHAKRA_GIVE_BACK_H
#define FLP_FORMATS_CHAKRA_GIVE_BACK_H

#include "formats/chakra/output.h"

/* NULL for want of memory. */
struct et_maker *flp_et_give_back_new(const struct flp_export *export);

#endif
