#include "formats/kanzi/kanzi.h"

const struct flp_importer flp_kanzi_importer = { .name = "kanzi" };
const struct flp_exporter flp_kanzi_exporter = { .name = "kanzi", .suffixes = "", .purpose = "" };
