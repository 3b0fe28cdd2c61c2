/* PyTorch's profiles: Kineto traces and host execution traces, alone or in pairs. */
#ifndef FLP_FORMATS_PYTORCH_READER_H
#define FLP_FORMATS_PYTORCH_READER_H

#include "formats/format.h"

extern const struct flp_importer flp_pytorch_importer;

#endif
