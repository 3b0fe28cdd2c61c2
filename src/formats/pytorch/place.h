/* Which job a PyTorch file is of, as far as its name and its start tell. */
#ifndef FLP_FORMATS_PYTORCH_PLACE_H
#define FLP_FORMATS_PYTORCH_PLACE_H

#include "formats/format.h"

struct flp_place flp_pt_place(struct flp_input *in);

#endif
