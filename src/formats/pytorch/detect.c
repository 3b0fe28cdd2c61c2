#include "formats/pytorch/detect.h"

#include "base/ascii.h"
#include "formats/json/reader.h"
#include "formats/pytorch/names.h"
#include "formats/trace_event/detect.h"

#define MAX_LOG_BYTES ((size_t)64 << 10)
#define MAX_ARGS_BYTES ((size_t)64 << 10)
#define MAX_PROBED_LINES 64
#define MAX_PROBED_MEMBERS 8

static bool is_host_header(struct flp_input *in, size_t ahead)
{
    struct flp_json_reader json;
    flp_json_reader_peek(&json, in, ahead);
    bool has_mark = false, has_nodes = false;
    flp_json_read(&json);
    struct flp_bytes key;
    for (int seen = 0; seen < MAX_PROBED_MEMBERS && flp_json_next_member(&json, &key); seen++) {
        has_nodes = flp_is_word(key, "nodes");
        const bool is_schema = flp_is_word(key, "schema");
        has_mark |= flp_is_word(key, "start_ts") || flp_is_word(key, "finish_ts");
        const struct flp_json_value value = flp_json_read(&json);
        if (value.kind >= FLP_JSON_ARRAY || has_nodes)
            break;
        has_mark |= is_schema && value.kind == FLP_JSON_STRING && flp_begins_with(value.text, "1.");
    }
    flp_json_reader_end(&json);
    return has_mark && has_nodes;
}

bool flp_pt_is_host_trace(struct flp_input *in, size_t *ahead)
{
    struct flp_bytes text;
    *ahead = 0;
    for (int probed = 0; probed < MAX_PROBED_LINES; probed++) {
        const size_t size = probed ? MAX_LOG_BYTES : 1;
        if (flp_input_peek(in, size, &text, NULL) != FLP_OK || *ahead >= text.size)
            return false;
        if (probed) {
            const uint8_t *line = memmem(text.data + *ahead, text.size - *ahead, "\n{", 2);
            if (!line)
                return false;
            *ahead = (size_t)(line + 1 - text.data);
        }
        if (is_host_header(in, *ahead))
            return true;
    }
    return false;
}

static bool has_kineto_id(struct flp_json_reader *json)
{
    const struct flp_json_value args = flp_json_read_whole(json, MAX_ARGS_BYTES);
    return flp_contains(args.text, "xternal id\"") || flp_contains(args.text, "\"correlation\"");
}

/* Other programs have the categories `kernel` and `Runtime` too, but none with an underscore. */
static bool is_kineto_event(struct flp_json_reader *json)
{
    bool has_category = false, is_sure = false;
    if (!flp_json_enter(json, FLP_JSON_OBJECT))
        return false;
    for (struct flp_bytes key; flp_json_next_member(json, &key);) {
        if (flp_is_word(key, "args")) {
            is_sure |= has_kineto_id(json);
        } else if (flp_is_word(key, "cat")) {
            const struct flp_bytes category = flp_json_read_scalar(json).text;
            has_category = flp_pt_category_named(category) != FLP_PT_COVER ||
                           flp_is_word(category, "python_function");
            is_sure |= flp_contains(category, "_");
        } else {
            flp_json_skip(json);
        }
    }
    return has_category && is_sure;
}

static bool has_kineto_events(struct flp_json_reader *json)
{
    if (flp_json_read(json).kind != FLP_JSON_ARRAY)
        return false;
    for (int seen = 0; seen < FLP_PT_PROBED_EVENTS && flp_json_next_element(json); seen++)
        if (is_kineto_event(json))
            return true;
    return false;
}

static bool is_kineto_object(struct flp_json_reader *json)
{
    bool has_version = false, has_devices = false;
    flp_json_read(json);
    for (struct flp_bytes key; flp_json_next_member(json, &key); flp_json_skip(json)) {
        has_version |= flp_is_word(key, "schemaVersion");
        has_devices |= flp_is_word(key, "deviceProperties");
        if ((has_version && has_devices) || flp_is_word(key, "distributedInfo"))
            return true;
        if (flp_is_word(key, "traceEvents"))
            return has_kineto_events(json);
    }
    return false;
}

bool flp_pt_is_kineto_trace(struct flp_input *in)
{
    size_t ahead;
    const enum flp_te_form form = flp_te_find(in, &ahead, NULL);
    if (form == FLP_TE_NO_TRACE)
        return false;
    struct flp_json_reader json;
    flp_json_reader_peek(&json, in, ahead);
    const bool is_kineto = form == FLP_TE_OBJECT  ? is_kineto_object(&json)
                           : form == FLP_TE_ARRAY ? has_kineto_events(&json)
                                                  : is_kineto_event(&json);
    flp_json_reader_end(&json);
    return is_kineto;
}
