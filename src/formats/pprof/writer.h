#ifndef FLP_FORMATS_PPROF_WRITER_H
#define FLP_FORMATS_PPROF_WRITER_H

#include "formats/format.h"

extern const struct flp_exporter flp_pprof_exporter;

#endif
