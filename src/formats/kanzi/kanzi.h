/* Kanzi's resource profiles: a Boost property tree as JSON, amid an application's other output. */
#ifndef FLP_FORMATS_KANZI_KANZI_H
#define FLP_FORMATS_KANZI_KANZI_H

#include "formats/format.h"

extern const struct flp_importer flp_kanzi_importer;
extern const struct flp_exporter flp_kanzi_exporter;

#endif
