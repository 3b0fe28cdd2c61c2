/* Tells PyTorch's two kinds of trace from other JSON. */
#ifndef FLP_FORMATS_PYTORCH_DETECT_H
#define FLP_FORMATS_PYTORCH_DETECT_H

#include "formats/input.h"

/* `*ahead` is where the trace starts, after any lines of a log. */
bool flp_pt_is_host_trace(struct flp_input *in, size_t *ahead);

bool flp_pt_is_kineto_trace(struct flp_input *in);

#endif
