#include "formats/trace_event/reader.h"

const struct flp_importer flp_trace_event_importer = { .name = "trace-event" };
