/* The native writer, as `convert` uses it. */
#ifndef FLP_FORMATS_NATIVE_EXPORTER_H
#define FLP_FORMATS_NATIVE_EXPORTER_H

#include "formats/format.h"

extern const struct flp_exporter flp_native_exporter;

#endif
