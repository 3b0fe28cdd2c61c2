#ifndef FLP_FORMATS_PERFETTO_WRITER_H
#define FLP_FORMATS_PERFETTO_WRITER_H

#include "formats/format.h"

extern const struct flp_exporter flp_perfetto_exporter;

#endif
