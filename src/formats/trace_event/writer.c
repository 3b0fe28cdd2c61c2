#include "formats/trace_event/writer.h"

const struct flp_exporter flp_trace_event_exporter = { .name = "trace-event",
                                                       .suffixes = "",
                                                       .purpose = "" };
