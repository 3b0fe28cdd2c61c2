#include "formats/perfetto/writer.h"

const struct flp_exporter flp_perfetto_exporter = { .name = "perfetto",
                                                    .suffixes = "",
                                                    .purpose = "" };
