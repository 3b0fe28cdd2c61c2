/* A .et file: records, each with its size before it. */
#ifndef FLP_FORMATS_CHAKRA_BINARY_H
#define FLP_FORMATS_CHAKRA_BINARY_H

#include "formats/chakra/run.h"

bool flp_et_is_binary(struct flp_input *in);

/* Adds its graph to the run. */
enum flp_status flp_et_read_binary(struct et_run *run, struct flp_input *in, struct flp_error *err);

#endif
