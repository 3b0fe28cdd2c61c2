/* Reads a .flowprof file in fixed memory, stepping over whatever is damaged. */
#ifndef FLP_FORMATS_NATIVE_READER_H
#define FLP_FORMATS_NATIVE_READER_H

#include "formats/format.h"

extern const struct flp_importer flp_native_importer;

#endif
