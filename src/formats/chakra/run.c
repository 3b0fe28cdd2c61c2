#include "formats/chakra/run.h"

#include "base/ascii.h"
#include "formats/chakra/groups.h"
#include "model/job.h"

#include <stdlib.h>

struct et_graph *flp_et_add_graph(struct et_run *run, const char *path)
{
    char *copy = strdup(path);
    struct et_graph *graph = copy ? flp_array_push(&run->graphs) : NULL;
    if (!graph) {
        free(copy);
        return NULL;
    }
    const uint32_t row = (uint32_t)run->rows.count;
    *graph =
        (struct et_graph){ .path = copy, .rank = ET_NO_RANK, .first_row = row, .end_row = row };
    return graph;
}

void flp_et_drop_graph(struct et_run *run)
{
    struct et_graph *graph = &run->graphs.at[--run->graphs.count];
    free(graph->path);
    flp_buffer_free(&graph->header);
}

/* Chakra has no type for these, so our own files tell them in an attribute. */
static enum flp_node_role role_of_computation(const struct et_attribute *role)
{
    for (enum flp_node_role i = 0; role && role->member == ET_STRING && i < FLP_NODE_ROLES; i++)
        if (flp_is_word(role->value.bytes, flp_node_role_name(i)))
            return i;
    return FLP_NODE_COMPUTE;
}

static enum flp_node_role role_of(const struct et_decoder *decoder)
{
    const uint64_t type = decoder->node.type;
    if (et_type_is_exchange(type))
        return FLP_NODE_EXCHANGE;
    if (type == ET_MEM_LOAD_NODE || type == ET_MEM_STORE_NODE)
        return FLP_NODE_MEMORY;
    return type <= ET_METADATA_NODE ? FLP_NODE_NOTE
                                    : role_of_computation(et_known(decoder, ET_ROLE));
}

/* Some producers put a `comm_type` on sends and receives, where it means nothing. */
static int64_t operation_of(const struct et_decoder *decoder)
{
    const uint64_t type = decoder->node.type;
    const int64_t stated = et_known_integer(decoder, ET_COMM_TYPE);
    if (type == ET_COMM_SEND_NODE || type == ET_COMM_RECV_NODE)
        return type == ET_COMM_SEND_NODE ? FLP_SEND : FLP_RECEIVE;
    if (stated >= FLP_ALL_REDUCE && stated <= FLP_BARRIER)
        return stated;
    if (type == ET_COMM_COLL_NODE)
        return FLP_UNKNOWN;
    if (stated == FLP_SEND || et_known(decoder, ET_COMM_DST))
        return FLP_SEND;
    return stated == FLP_RECEIVE || et_known(decoder, ET_COMM_SRC) ? FLP_RECEIVE : FLP_UNKNOWN;
}

static uint32_t group_of(struct et_run *run)
{
    const struct et_attribute *attribute = et_known(&run->decoder, ET_PG_NAME);
    struct flp_bytes name = { 0 };
    char number[ET_NUMBER_TEXT_BYTES];
    if (attribute && attribute->member == ET_STRING) {
        name = attribute->value.bytes;
    } else if (attribute && et_known_integer(&run->decoder, ET_PG_NAME) != FLP_UNKNOWN) {
        flp_et_number_to_text(attribute->member, attribute->value.number, number);
        name = flp_bytes_of(number);
    }
    return flp_is_word(name, ET_WORLD_GROUP) ? 0 : flp_symbol_of(&run->groups, name);
}

static bool add_exchange(struct et_run *run, struct et_row *row)
{
    const struct et_decoder *decoder = &run->decoder;
    const int64_t operation = operation_of(decoder);
    const bool is_message = flp_operation_is_message((uint32_t)operation);
    row->exchange = (uint32_t)run->exchanges.count;
    struct et_exchange *exchange = flp_array_push(&run->exchanges);
    if (!exchange)
        return false;
    *exchange = (struct et_exchange){
        .operation = operation,
        .bytes = et_known_integer(decoder, ET_COMM_SIZE),
        .peer = is_message
                    ? et_known_integer(decoder, operation == FLP_SEND ? ET_COMM_DST : ET_COMM_SRC)
                    : FLP_UNKNOWN,
        .tag = is_message ? et_known_integer(decoder, ET_COMM_TAG) : FLP_UNKNOWN,
        .group = group_of(run),
    };
    return !run->groups.failed;
}

/* A device's node has the `tid` of its launcher, or in older files that of its stream. */
static uint32_t thread_of(struct et_run *run)
{
    const struct et_decoder *decoder = &run->decoder;
    const int64_t on_host =
        et_known_integer(decoder, et_known(decoder, ET_ON_HOST) ? ET_ON_HOST : ET_IS_CPU_OP);
    struct et_thread thread = { .process = et_known_integer(decoder, ET_PID),
                                .graph = (uint32_t)run->graphs.count - 1,
                                .is_host = on_host != FLP_UNKNOWN && on_host != 0 };
    thread.id = et_known_integer(
        decoder, !thread.is_host && et_known(decoder, ET_STREAM) ? ET_STREAM : ET_TID);
    struct et_recent_thread *recent = &run->recent[thread.is_host];
    if (!recent->symbol || recent->thread.id != thread.id ||
        recent->thread.process != thread.process || recent->thread.graph != thread.graph) {
        recent->thread = thread;
        recent->symbol = flp_symbol_of(
            &run->threads, (struct flp_bytes){ (const uint8_t *)&recent->thread, sizeof thread });
    }
    return recent->symbol;
}

static bool add_deps(struct et_run *run, struct et_ids ids)
{
    if (!flp_array_reserve_raw(&run->deps, run->deps.count + ids.count))
        return false;
    for (size_t i = 0; i < ids.count; i++)
        run->deps.at[run->deps.count++] = ids.at[i];
    return true;
}

static bool keep_record(struct et_run *run, uint64_t place, struct flp_bytes record)
{
    flp_put_varint(&run->records, place);
    flp_put_bytes(&run->records, record);
    size_t *end = flp_array_push_raw(&run->record_ends);
    if (end)
        *end = run->records.size;
    return end && !run->records.failed;
}

/* Folding changes the symbols of the rows so far. */
static bool name_row(struct et_run *run, struct et_row *row)
{
    if (flp_et_stages_must_fold(&run->stages)) {
        uint32_t *folded = flp_et_fold_stages(&run->stages);
        if (!folded)
            return false;
        for (size_t i = 0; i < run->rows.count; i++)
            run->rows.at[i].stage = folded[run->rows.at[i].stage];
        free(folded);
    }
    row->stage = flp_et_stage_of(&run->stages, &run->decoder.node);
    return row->stage != 0;
}

/* Fails only for want of memory. */
static bool add_row(struct et_run *run, struct flp_bytes record)
{
    struct et_graph *graph = &run->graphs.at[run->graphs.count - 1];
    const struct et_node *node = &run->decoder.node;
    struct et_row *row = flp_array_push_raw(&run->rows);
    if (!row)
        return false;
    *row = (struct et_row){
        .id = node->id,
        .start_us = node->start_us,
        .duration_us = node->duration_us,
        .first_dep = (uint32_t)run->deps.count,
        .first_data_dep = (uint32_t)(run->deps.count + node->ctrl_deps.count),
        .thread = thread_of(run),
        .role = (uint8_t)role_of(&run->decoder),
    };
    graph->has_starts |= node->start_us != 0 && node->start_us < ET_TIME_LIMIT_US;
    graph->has_durations |= node->duration_us != 0;
    const uint32_t place = graph->end_row++ - graph->first_row;
    return row->thread && name_row(run, row) && add_deps(run, node->ctrl_deps) &&
           add_deps(run, node->data_deps) &&
           (row->role != FLP_NODE_EXCHANGE || add_exchange(run, row)) &&
           (!run->keeps_records || keep_record(run, place, record));
}

enum flp_status flp_et_add_node(struct et_run *run, struct flp_bytes record, struct flp_error *err)
{
    if (run->rows.count == FLP_MAX_NODES || run->deps.count + record.size >= UINT32_MAX)
        return flp_fail(err, FLP_ERR_LIMIT, "%.256s: more than %u nodes or %u dependencies in all",
                        run->graphs.at[run->graphs.count - 1].path, FLP_MAX_NODES, UINT32_MAX);
    const enum flp_status status = flp_et_decode(&run->decoder, record);
    if (status == FLP_ERR_FORMAT)
        return status;
    if (status != FLP_OK || !add_row(run, record))
        return flp_fail_memory(err);
    return run->decoder.node.type == ET_METADATA_NODE
               ? flp_et_read_node_groups(run->catalog, flp_et_decode_io(run->decoder.inputs).values,
                                         err)
               : FLP_OK;
}

void flp_et_run_free(struct et_run *run)
{
    while (run->graphs.count)
        flp_et_drop_graph(run);
    free(run->graphs.at);
    free(run->rows.at);
    free(run->deps.at);
    free(run->exchanges.at);
    free(run->record_ends.at);
    free(run->groups_path);
    flp_et_stages_free(&run->stages);
    flp_symbols_free(&run->threads);
    flp_symbols_free(&run->groups);
    flp_buffer_free(&run->records);
    flp_et_decoder_free(&run->decoder);
}
