#ifndef FLP_FORMATS_TRACE_EVENT_READER_H
#define FLP_FORMATS_TRACE_EVENT_READER_H

#include "formats/format.h"

extern const struct flp_importer flp_trace_event_importer;
extern const struct flp_rulebook flp_trace_event_rulebook;

#endif
