/* The parts of MediaPipe's GraphProfile that flowprof uses. Its times are microseconds. */
#ifndef FLP_FORMATS_MEDIAPIPE_SCHEMA_H
#define FLP_FORMATS_MEDIAPIPE_SCHEMA_H

#include "base/protobuf.h"

/* Field numbers, by message. A "record" is a CalculatorTrace, and a "hop" a StreamTrace. */
enum { MP_PROFILE_TRACE = 1, MP_PROFILE_CALCULATOR = 2, MP_PROFILE_CONFIG = 3 };
enum {
    MP_TRACE_BASE_TIME = 1,
    MP_TRACE_BASE_TIMESTAMP = 2,
    MP_TRACE_NODE_NAME = 3,
    MP_TRACE_STREAM_NAME = 4,
    MP_TRACE_RECORD = 5,
};
enum {
    MP_RECORD_NODE = 1,
    MP_RECORD_TIMESTAMP = 2,
    MP_RECORD_TYPE = 3,
    MP_RECORD_START = 4,
    MP_RECORD_FINISH = 5,
    MP_RECORD_INPUT = 6,
    MP_RECORD_OUTPUT = 7,
    MP_RECORD_THREAD = 8,
};
enum {
    MP_HOP_START = 1,
    MP_HOP_FINISH = 2,
    MP_HOP_TIMESTAMP = 3,
    MP_HOP_STREAM = 4,
    MP_HOP_PACKET_ID = 5,
    MP_HOP_DATA = 6,
};
enum {
    MP_CALCULATOR_NAME = 1,
    MP_CALCULATOR_OPEN = 2,
    MP_CALCULATOR_CLOSE = 3,
    MP_CALCULATOR_PROCESS = 4,
    MP_CALCULATOR_INPUT_LATENCY = 5,
    MP_CALCULATOR_OUTPUT_LATENCY = 6,
    MP_CALCULATOR_STREAM = 7,
};
enum { MP_STREAM_NAME = 1, MP_STREAM_BACK_EDGE = 2, MP_STREAM_LATENCY = 3 };
enum {
    MP_HISTOGRAM_TOTAL = 1,
    MP_HISTOGRAM_WIDTH = 2,
    MP_HISTOGRAM_BUCKETS = 3,
    MP_HISTOGRAM_COUNT = 4,
};
enum {
    MP_CONFIG_NODE = 1,
    MP_CONFIG_INPUT = 10,
    MP_CONFIG_MAX_QUEUE = 11,
    MP_CONFIG_OUTPUT = 15,
    MP_CONFIG_PROFILER = 18,
};
enum {
    MP_NODE_NAME = 1,
    MP_NODE_CALCULATOR = 2,
    MP_NODE_INPUT = 3,
    MP_NODE_OUTPUT = 4,
    MP_NODE_PORT_INFO = 13,
    MP_NODE_MAX_IN_FLIGHT = 16,
};
enum { MP_PORT_TAG_INDEX = 1, MP_PORT_BACK_EDGE = 2 };
enum {
    MP_PROFILER_WIDTH = 1,
    MP_PROFILER_BUCKETS = 2,
    MP_PROFILER_ENABLED = 4,
    MP_PROFILER_STREAM_LATENCY = 5,
    MP_PROFILER_TRACE_ENABLED = 16,
};

/* Those that flowprof tells apart; flp_mp_type_name() knows the rest. */
enum mp_event_type {
    MP_OPEN = 1,
    MP_PROCESS = 2,
    MP_CLOSE = 3,
    MP_NOT_READY = 4,
    MP_READY_FOR_PROCESS = 5,
    MP_READY_FOR_CLOSE = 6,
    MP_THROTTLED = 7,
    MP_UNTHROTTLED = 8,
    MP_PACKET_QUEUED = 15,
    MP_EVENT_TYPES = 21
};

#define MP_UNSET INT64_MIN /* a timestamp */
#define MP_PRE_STREAM (INT64_MIN + 2)
#define MP_THREAD_PREFIX "thread " /* and a thread_id name a track; that is no id of the system */
#define MP_DEFAULT_BUCKET_US 1000000
#define MP_DEFAULT_MAX_QUEUE 100
#define MP_MAX_FILE_BYTES ((size_t)INT32_MAX) /* as for any protobuf message */

/* What the reader puts into the model so that the writer can give it back. The first two are the
 * types of stages that stand for no node. The rest are attributes of the event just before. */
#define MP_GRAPH_INPUT "graph input"
#define MP_GRAPH_OUTPUT "graph output"
#define MP_KEY_SCOPE "mediapipe"
#define MP_KEY_TIMESTAMP "timestamp"               /* of a call or a queued packet */
#define MP_KEY_PACKET_TIMESTAMP "packet_timestamp" /* where it is not its call's */
#define MP_KEY_FOLDED "folded" /* it shared a record with the last one of its timestamp */
#define MP_KEY_SPLIT "split"   /* its start and its finish were in separate records */
#define MP_END_SUFFIX " end"   /* of the name of an instant that is a finish */

enum mp_kind {
    MP_NUMBER,
    MP_NUMBERS, /* repeated, and perhaps packed */
    MP_TYPE_NUMBER,
    MP_TEXT,
    MP_PROFILE, /* messages, from here on */
    MP_TRACE,
    MP_RECORD,
    MP_HOP,
    MP_CALCULATOR,
    MP_STREAM,
    MP_HISTOGRAM,
    MP_CONFIG,
    MP_NODE,
    MP_PORT,
};
#define MP_MAX_NESTING 4

struct mp_field {
    enum mp_kind message;
    uint32_t number;
    const char *name;
    enum mp_kind kind;
};

/* Each is NULL for a field that flowprof does not use. */
const struct mp_field *flp_mp_field_numbered(enum mp_kind message, uint32_t number);
const struct mp_field *flp_mp_field_named(enum mp_kind message, struct flp_bytes name);

/* A type from a newer MediaPipe is "UNKNOWN". */
const char *flp_mp_type_name(uint64_t type);
/* MP_EVENT_TYPES if no type has the name. */
uint32_t flp_mp_type_named(struct flp_bytes name);

static inline bool mp_is_call(uint32_t type)
{
    return type >= MP_OPEN && type <= MP_CLOSE;
}

/* Steps to a message's next whole field. */
static inline bool mp_next(struct flp_cursor *message, struct flp_field *field)
{
    return flp_take_field(message, field) == FLP_FIELD_READ;
}

#endif
