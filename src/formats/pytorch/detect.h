/* Tells PyTorch's two kinds of trace from other JSON. */
#ifndef FLP_FORMATS_PYTORCH_DETECT_H
#define FLP_FORMATS_PYTORCH_DETECT_H

#include "formats/input.h"

#define FLP_PT_PROBED_EVENTS 4096 /* from the start of a file, to learn what it is */

/* `*ahead` is where the trace starts, after any lines of a log. */
bool flp_pt_is_host_trace(struct flp_input *in, size_t *ahead);

bool flp_pt_is_kineto_trace(struct flp_input *in);

#endif
