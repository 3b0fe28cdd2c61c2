/* Old releases of PyTorch write a host trace's strings without escapes, and inf and nan bare. */
#ifndef FLP_FORMATS_PYTORCH_MEND_H
#define FLP_FORMATS_PYTORCH_MEND_H

#include "base/bytes.h"

/* Appends as valid JSON the object that `source` begins with. Gives the size that it had, or 0 if
 * it does not end within that. */
size_t flp_pt_mend(struct flp_bytes source, struct flp_buffer *out);

#endif
