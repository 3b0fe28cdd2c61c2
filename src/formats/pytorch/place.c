#include "formats/pytorch/place.h"

#include "base/pattern.h"
#include "formats/pytorch/detect.h"
#include "formats/pytorch/run.h"
#include "formats/pytorch/snippet.h"
#include "formats/trace_event/detect.h"

#include <ctype.h>

#define PROBED_HOST_BYTES ((size_t)64 << 10)
#define NAMES_WITH_RANK "@(*@(rank|Rank|RANK)?([-_.])[0-9]*|*.+([0-9]).json*)"
/* TensorBoard's handler writes "<machine>_<pid>.<time>.pt.trace.json". */
#define HANDLER_ENDING ".pt.trace.json"

/* Each may be FLP_UNKNOWN. */
struct heading {
    int64_t pid, rank, world_size;
};

static int64_t read_number(struct flp_json_reader *json)
{
    return flp_pt_number(flp_json_read_scalar(json).text);
}

static void read_distributed_info(struct flp_json_reader *json, struct heading *heading)
{
    if (!flp_json_enter(json, FLP_JSON_OBJECT))
        return;
    for (struct flp_bytes key; flp_json_next_member(json, &key);) {
        if (flp_is_word(key, "rank"))
            heading->rank = read_number(json);
        else if (flp_is_word(key, "world_size"))
            heading->world_size = read_number(json);
        else
            flp_json_skip(json);
    }
}

/* Other events have the number of a device there. */
static int64_t pid_if_operator(struct flp_json_reader *json)
{
    int64_t pid = FLP_UNKNOWN;
    bool is_operator = false;
    if (!flp_json_enter(json, FLP_JSON_OBJECT))
        return FLP_UNKNOWN;
    for (struct flp_bytes key; flp_json_next_member(json, &key);) {
        if (flp_is_word(key, "pid"))
            pid = read_number(json);
        else if (flp_is_word(key, "cat"))
            is_operator =
                flp_pt_is_operator(flp_pt_category_named(flp_json_read_scalar(json).text));
        else
            flp_json_skip(json);
    }
    return is_operator ? pid : FLP_UNKNOWN;
}

static void read_first_events(struct flp_json_reader *json, struct heading *heading)
{
    if (!flp_json_enter(json, FLP_JSON_ARRAY))
        return;
    for (int seen = 0;
         heading->pid == FLP_UNKNOWN && seen < FLP_PT_PROBED_EVENTS && flp_json_next_element(json);
         seen++)
        heading->pid = pid_if_operator(json);
}

/* Of either kind of trace. */
static struct heading peek_heading(struct flp_input *in, size_t ahead)
{
    struct heading heading = { FLP_UNKNOWN, FLP_UNKNOWN, FLP_UNKNOWN };
    struct flp_json_reader json;
    flp_json_reader_peek(&json, in, ahead);
    struct flp_bytes key;
    for (bool goes_on = flp_json_enter(&json, FLP_JSON_OBJECT);
         goes_on && flp_json_next_member(&json, &key);) {
        goes_on = !flp_is_word(key, "traceEvents") && !flp_is_word(key, "nodes");
        if (flp_is_word(key, "traceEvents"))
            read_first_events(&json, &heading);
        else if (flp_is_word(key, "distributedInfo"))
            read_distributed_info(&json, &heading);
        else if (flp_is_word(key, "pid"))
            heading.pid = read_number(&json);
        else if (goes_on)
            flp_json_skip(&json);
    }
    flp_json_reader_end(&json);
    return heading;
}

static bool joins_a_group(struct flp_input *in)
{
    struct flp_bytes start;
    return flp_input_peek(in, PROBED_HOST_BYTES, &start, NULL) == FLP_OK &&
           flp_contains(start, "process_group:init");
}

/* A host trace never states its rank. But five runs may be numbered just as five ranks are. */
static int64_t rank_in_name(struct flp_input *in, const char *name, bool is_host)
{
    if (strstr(name, HANDLER_ENDING) && !strcasestr(name, "rank"))
        return FLP_UNKNOWN;
    const bool is_rank = flp_pattern_fits(NAMES_WITH_RANK, name) || (is_host && joins_a_group(in));
    return is_rank ? flp_pt_number_in_name(name) : FLP_UNKNOWN;
}

/* The names of a job's files differ in their numbers, and the handler's in their machines too. */
static uint64_t family_of(const char *name, int64_t world_size)
{
    uint64_t family = flp_te_mix(FLP_HASH_SEED, (uint64_t)world_size);
    const char *end = strstr(name, HANDLER_ENDING) ? name : strstr(name, ".json");
    for (const char *at = name; *at && at != end; at++)
        if (!isdigit((unsigned char)*at))
            family = flp_te_mix(family, (uint8_t)*at);
    return family | 1;
}

static uint64_t time_in_name(const char *name)
{
    const char *end = strstr(name, HANDLER_ENDING), *start = end;
    while (start && start > name && isdigit((unsigned char)start[-1]))
        start--;
    return start && start < end ? strtoull(start, NULL, 10) : 0;
}

struct flp_place flp_pt_place(struct flp_input *in)
{
    const char *name = basename(in->path);
    size_t ahead;
    const bool is_host = flp_pt_is_host_trace(in, &ahead);
    if (!is_host && flp_te_find(in, &ahead, NULL) != FLP_TE_OBJECT)
        return (struct flp_place){ 0 };
    const struct heading heading = peek_heading(in, ahead);
    const int64_t rank =
        heading.rank == FLP_UNKNOWN ? rank_in_name(in, name, is_host) : heading.rank;
    return (struct flp_place){
        .family = rank == FLP_UNKNOWN ? 0 : family_of(name, heading.world_size),
        .seat = (uint64_t)rank + 1,
        .order = time_in_name(name),
        .bond = heading.pid == FLP_UNKNOWN ? 0 : (uint64_t)heading.pid + 1,
        .role = is_host ? FLP_FILE_ANNEX : FLP_FILE_MAIN,
    };
}
