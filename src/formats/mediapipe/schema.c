#include "formats/mediapipe/schema.h"

#include "base/ascii.h"

static const struct mp_field fields[] = {
    { MP_PROFILE, MP_PROFILE_TRACE, "graph_trace", MP_TRACE },
    { MP_PROFILE, MP_PROFILE_CALCULATOR, "calculator_profiles", MP_CALCULATOR },
    { MP_PROFILE, MP_PROFILE_CONFIG, "config", MP_CONFIG },
    { MP_TRACE, MP_TRACE_BASE_TIME, "base_time", MP_NUMBER },
    { MP_TRACE, MP_TRACE_BASE_TIMESTAMP, "base_timestamp", MP_NUMBER },
    { MP_TRACE, MP_TRACE_NODE_NAME, "calculator_name", MP_TEXT },
    { MP_TRACE, MP_TRACE_STREAM_NAME, "stream_name", MP_TEXT },
    { MP_TRACE, MP_TRACE_RECORD, "calculator_trace", MP_RECORD },
    { MP_RECORD, MP_RECORD_NODE, "node_id", MP_NUMBER },
    { MP_RECORD, MP_RECORD_TIMESTAMP, "input_timestamp", MP_NUMBER },
    { MP_RECORD, MP_RECORD_TYPE, "event_type", MP_TYPE_NUMBER },
    { MP_RECORD, MP_RECORD_START, "start_time", MP_NUMBER },
    { MP_RECORD, MP_RECORD_FINISH, "finish_time", MP_NUMBER },
    { MP_RECORD, MP_RECORD_INPUT, "input_trace", MP_HOP },
    { MP_RECORD, MP_RECORD_OUTPUT, "output_trace", MP_HOP },
    { MP_RECORD, MP_RECORD_THREAD, "thread_id", MP_NUMBER },
    { MP_HOP, MP_HOP_START, "start_time", MP_NUMBER },
    { MP_HOP, MP_HOP_FINISH, "finish_time", MP_NUMBER },
    { MP_HOP, MP_HOP_TIMESTAMP, "packet_timestamp", MP_NUMBER },
    { MP_HOP, MP_HOP_STREAM, "stream_id", MP_NUMBER },
    { MP_HOP, MP_HOP_PACKET_ID, "packet_id", MP_NUMBER },
    { MP_HOP, MP_HOP_DATA, "event_data", MP_NUMBER },
    { MP_CALCULATOR, MP_CALCULATOR_NAME, "name", MP_TEXT },
    { MP_CALCULATOR, MP_CALCULATOR_OPEN, "open_runtime", MP_NUMBER },
    { MP_CALCULATOR, MP_CALCULATOR_CLOSE, "close_runtime", MP_NUMBER },
    { MP_CALCULATOR, MP_CALCULATOR_PROCESS, "process_runtime", MP_HISTOGRAM },
    { MP_CALCULATOR, MP_CALCULATOR_INPUT_LATENCY, "process_input_latency", MP_HISTOGRAM },
    { MP_CALCULATOR, MP_CALCULATOR_OUTPUT_LATENCY, "process_output_latency", MP_HISTOGRAM },
    { MP_CALCULATOR, MP_CALCULATOR_STREAM, "input_stream_profiles", MP_STREAM },
    { MP_STREAM, MP_STREAM_NAME, "name", MP_TEXT },
    { MP_STREAM, MP_STREAM_BACK_EDGE, "back_edge", MP_NUMBER },
    { MP_STREAM, MP_STREAM_LATENCY, "latency", MP_HISTOGRAM },
    { MP_HISTOGRAM, MP_HISTOGRAM_TOTAL, "total", MP_NUMBER },
    { MP_HISTOGRAM, MP_HISTOGRAM_WIDTH, "interval_size_usec", MP_NUMBER },
    { MP_HISTOGRAM, MP_HISTOGRAM_BUCKETS, "num_intervals", MP_NUMBER },
    { MP_HISTOGRAM, MP_HISTOGRAM_COUNT, "count", MP_NUMBERS },
    { MP_CONFIG, MP_CONFIG_NODE, "node", MP_NODE },
    { MP_CONFIG, MP_CONFIG_INPUT, "input_stream", MP_TEXT },
    { MP_CONFIG, MP_CONFIG_MAX_QUEUE, "max_queue_size", MP_NUMBER },
    { MP_CONFIG, MP_CONFIG_OUTPUT, "output_stream", MP_TEXT },
    { MP_NODE, MP_NODE_NAME, "name", MP_TEXT },
    { MP_NODE, MP_NODE_CALCULATOR, "calculator", MP_TEXT },
    { MP_NODE, MP_NODE_INPUT, "input_stream", MP_TEXT },
    { MP_NODE, MP_NODE_OUTPUT, "output_stream", MP_TEXT },
    { MP_NODE, MP_NODE_PORT_INFO, "input_stream_info", MP_PORT },
    { MP_NODE, MP_NODE_MAX_IN_FLIGHT, "max_in_flight", MP_NUMBER },
    { MP_PORT, MP_PORT_TAG_INDEX, "tag_index", MP_TEXT },
    { MP_PORT, MP_PORT_BACK_EDGE, "back_edge", MP_NUMBER },
};

static const char *const type_names[MP_EVENT_TYPES] = {
    "UNKNOWN",
    "OPEN",
    "PROCESS",
    "CLOSE",
    "NOT_READY",
    "READY_FOR_PROCESS",
    "READY_FOR_CLOSE",
    "THROTTLED",
    "UNTHROTTLED",
    "CPU_TASK_USER",
    "CPU_TASK_SYSTEM",
    "GPU_TASK",
    "DSP_TASK",
    "TPU_TASK",
    "GPU_CALIBRATION",
    "PACKET_QUEUED",
    "GPU_TASK_INVOKE",
    "TPU_TASK_INVOKE",
    "CPU_TASK_INVOKE",
    "GPU_TASK_INVOKE_ADVANCED",
    "TPU_TASK_INVOKE_ASYNC",
};

const struct mp_field *flp_mp_field_numbered(enum mp_kind message, uint32_t number)
{
    for (size_t i = 0; i < FLP_COUNT(fields); i++)
        if (fields[i].message == message && fields[i].number == number)
            return &fields[i];
    return NULL;
}

const struct mp_field *flp_mp_field_named(enum mp_kind message, struct flp_bytes name)
{
    for (size_t i = 0; i < FLP_COUNT(fields); i++)
        if (fields[i].message == message && flp_is_word(name, fields[i].name))
            return &fields[i];
    return NULL;
}

const char *flp_mp_type_name(uint64_t type)
{
    return type_names[type < MP_EVENT_TYPES ? type : 0];
}

uint32_t flp_mp_type_named(struct flp_bytes name)
{
    uint32_t type = 0;
    while (type < MP_EVENT_TYPES && !flp_is_word(name, type_names[type]))
        type++;
    return type;
}
