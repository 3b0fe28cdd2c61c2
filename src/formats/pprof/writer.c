#include "formats/pprof/writer.h"

const struct flp_exporter flp_pprof_exporter = { .name = "pprof", .suffixes = "", .purpose = "" };
