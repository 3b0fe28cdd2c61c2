#ifndef FLP_FORMATS_TRACE_EVENT_WRITER_H
#define FLP_FORMATS_TRACE_EVENT_WRITER_H

#include "formats/format.h"

extern const struct flp_exporter flp_trace_event_exporter;

#endif
