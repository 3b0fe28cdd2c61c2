#include "formats/dot/writer.h"

const struct flp_exporter flp_dot_exporter = { .name = "dot", .suffixes = "", .purpose = "" };
