#ifndef FLP_FORMATS_DOT_WRITER_H
#define FLP_FORMATS_DOT_WRITER_H

#include "formats/format.h"

extern const struct flp_exporter flp_dot_exporter;

#endif
