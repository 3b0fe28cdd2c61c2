/* One node of a host execution trace, in any of its layouts. */
#ifndef FLP_FORMATS_PYTORCH_HOST_NODE_H
#define FLP_FORMATS_PYTORCH_HOST_NODE_H

#include "formats/pytorch/run.h"

/* Reads the value that is due. Unless the reader fails, it adds a node to the host trace. `args` is
 * room to work in. */
void flp_pt_read_host_node(struct flp_pt_run *run, struct flp_pt_host *host,
                           struct flp_json_reader *json, struct flp_buffer *args);

#endif
