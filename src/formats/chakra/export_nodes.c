#include "formats/chakra/export_nodes.h"

#include "model/features.h"

static bool note_processes(struct et_describer *self)
{
    const struct et_flat_graph *graph = self->graph;
    struct flp_map pids = { 0 }; /* one for each rank's host, and one for its devices */
    bool ok = true;
    for (size_t i = 0; ok && i < graph->pieces.count && !self->has_many_processes; i++) {
        const struct flp_track *track = &graph->catalog->tracks.at[graph->pieces.at[i].track];
        const uint64_t key =
            flp_map_pair(graph->job ? track->rank : 0, track->flags & FLP_TRACK_DEVICE);
        struct flp_map_entry *entry = flp_map_find(&pids, key);
        self->has_many_processes = entry && entry->id != track->pid;
        entry = entry ? entry : flp_map_insert(&pids, key);
        ok = entry != NULL;
        if (ok)
            entry->id = track->pid;
    }
    flp_map_free(&pids);
    return ok;
}

bool flp_et_describer_init(struct et_describer *self)
{
    const struct et_flat_graph *graph = self->graph;
    return flp_labels_make(&self->labels, graph->catalog, NULL) == FLP_OK && note_processes(self) &&
           (!graph->job || flp_et_groups_find(&self->groups, graph->job));
}

/* Features describe a trace that the export no longer is, and protobuf refuses other encodings. */
static void put_metadata(struct et_describer *self, const struct flp_pair *pair)
{
    const struct flp_bytes key = flp_bytes_of(pair->key), value = flp_bytes_of(pair->value);
    if (flp_is_feature(pair->key) || !et_is_utf8(key) || !et_is_utf8(value))
        return;
    self->name.size = 0;
    flp_put_bytes(&self->name, flp_bytes_of(ET_METADATA_PREFIX));
    flp_put_bytes(&self->name, key);
    flp_et_put_attribute(
        &self->rest, ET_HEADER_ATTRIBUTE,
        &(struct et_attribute){ flp_buffer_bytes(&self->name), ET_STRING, { .bytes = value } });
}

bool flp_et_describe_header(struct et_describer *self, struct flp_bytes *out)
{
    const struct et_flat_graph *graph = self->graph;
    self->rest.size = 0;
    flp_put_bytes_field(&self->rest, ET_HEADER_VERSION, flp_bytes_of(ET_SCHEMA_VERSION));
    if (graph->job && flp_catalog_metadata(graph->catalog, FLP_FEATURE_WORLD_SIZE))
        flp_et_put_attribute(
            &self->rest, ET_HEADER_ATTRIBUTE,
            &(struct et_attribute){ flp_bytes_of(FLP_FEATURE_WORLD_SIZE),
                                    ET_INT64,
                                    { .number = flp_job_world_size(graph->job) } });
    for (size_t i = 0; i < graph->catalog->metadata.count; i++)
        put_metadata(self, &graph->catalog->metadata.at[i]);
    *out = flp_buffer_bytes(&self->rest);
    return !self->rest.failed && !self->name.failed;
}

bool flp_et_describe_groups(struct et_describer *self, uint32_t rank, struct et_node *out)
{
    struct flp_buffer *list = &self->name;
    list->size = self->rest.size = 0;
    flp_et_put_groups(&self->groups, rank, list);
    flp_et_put_io(&self->rest, ET_NODE_INPUTS, &(struct et_io){ .values = flp_buffer_bytes(list) });
    flp_et_put_known(&self->rest, ET_IS_CPU_OP, true);
    *out = (struct et_node){ .name = flp_bytes_of(list->size ? "## process_group:init ##" : ""),
                             .type = ET_METADATA_NODE,
                             .rest = flp_buffer_bytes(&self->rest) };
    return !list->failed && !self->rest.failed;
}

static void put_name(struct et_describer *self, const struct et_piece *piece)
{
    static const char *const kinds[] = {
        [FLP_SPAN_OPEN] = " (open)", [FLP_SPAN_CLOSE] = " (close)"
    };
    if (piece->part == ET_PART_GAP) {
        flp_put_bytes(&self->name, flp_bytes_of("(between operators)"));
        return;
    }
    flp_put_bytes(&self->name,
                  flp_et_utf8(flp_bytes_of(self->labels.at[piece->stage]), &self->scratch));
    flp_put_bytes(&self->name, flp_bytes_of(kinds[piece->kind]));
    if (piece->part == ET_PART_REST)
        flp_put_bytes(&self->name, flp_bytes_of(" (continued)"));
}

static void put_mark(struct flp_buffer *out, const char *name, const char *value)
{
    if (value)
        flp_et_put_text(out, flp_bytes_of(name), flp_bytes_of(value));
}

static void put_marks(struct flp_buffer *out, const struct et_piece *piece, uint64_t type)
{
    static const char *const parts[] = { [ET_PART_REST] = "rest", [ET_PART_GAP] = "gap" };
    if (type == ET_COMP_NODE && piece->role != FLP_NODE_COMPUTE)
        put_mark(out, et_key_name(ET_ROLE), flp_node_role_name(piece->role));
    if (piece->item)
        flp_et_put_attribute(out, ET_NODE_ATTRIBUTE,
                             &(struct et_attribute){ flp_bytes_of("flowprof.item"),
                                                     ET_UINT64,
                                                     { .number = piece->item } });
    put_mark(out, "flowprof.part", parts[piece->part]);
    put_mark(out, "flowprof.duration",
             piece->flags & ET_PIECE_UNTIMED      ? "unknown"
             : piece->flags & ET_PIECE_UNFINISHED ? "unfinished"
                                                  : NULL);
}

/* ASTRA-sim refuses a communication node on the host, even where it ran there. */
static void put_place(struct et_describer *self, const struct et_piece *piece)
{
    const struct flp_track *track = &self->graph->catalog->tracks.at[piece->track];
    const bool on_host = !(piece->flags & ET_PIECE_OFF_HOST);
    flp_et_put_known(&self->rest, ET_IS_CPU_OP, on_host && piece->role != FLP_NODE_EXCHANGE);
    if (on_host && piece->role == FLP_NODE_EXCHANGE)
        flp_et_put_known(&self->rest, ET_ON_HOST, true);
    if (self->has_many_processes)
        flp_et_put_known(&self->rest, ET_PID, (int64_t)track->pid);
    flp_et_put_known(&self->rest, track->flags & FLP_TRACK_DEVICE ? ET_STREAM : ET_TID,
                     (int64_t)track->tid);
}

static bool fits_int32(int64_t value)
{
    return value >= INT32_MIN && value <= INT32_MAX;
}

static void put_message(struct et_describer *self, const struct flp_exchange *message)
{
    const bool is_send = message->operation == FLP_SEND;
    if (flp_exchange_lack(message)) /* so the node's type does not tell the direction */
        flp_et_put_known(&self->rest, ET_COMM_TYPE, message->operation);
    flp_et_put_known(&self->rest, is_send ? ET_COMM_SRC : ET_COMM_DST,
                     flp_job_rank_of(self->graph->job, message->node));
    if (fits_int32(message->peer))
        flp_et_put_known(&self->rest, is_send ? ET_COMM_DST : ET_COMM_SRC, message->peer);
    flp_et_put_known(&self->rest, ET_COMM_TAG, fits_int32(message->tag) ? message->tag : 0);
}

static void put_exchange(struct et_describer *self, const struct flp_exchange *exchange)
{
    if (flp_operation_is_message(exchange->operation))
        put_message(self, exchange);
    else if (exchange->operation <= FLP_BARRIER)
        flp_et_put_known(&self->rest, ET_COMM_TYPE, exchange->operation);
    if (exchange->bytes != FLP_UNKNOWN || exchange->operation == FLP_BARRIER)
        flp_et_put_known(&self->rest, ET_COMM_SIZE, FLP_MAX(exchange->bytes, 0));
    if (exchange->group)
        put_mark(&self->rest, et_key_name(ET_PG_NAME),
                 flp_et_group_number(&self->groups, exchange->group));
}

/* An exchange that a simulator cannot time is one to replay, which only a compute node is. */
static enum et_node_type type_of(const struct et_piece *piece, const struct flp_exchange *exchange)
{
    if (!exchange || flp_exchange_lack(exchange))
        return piece->role == FLP_NODE_NOTE ? ET_METADATA_NODE : ET_COMP_NODE;
    if (flp_operation_is_message(exchange->operation))
        return exchange->operation == FLP_SEND ? ET_COMM_SEND_NODE : ET_COMM_RECV_NODE;
    return exchange->operation <= FLP_BARRIER ? ET_COMM_COLL_NODE : ET_COMP_NODE;
}

bool flp_et_describe_piece(struct et_describer *self, const struct et_piece *piece,
                           struct et_node *out)
{
    const struct flp_job *job = self->graph->job;
    const struct flp_exchange *exchange =
        job && piece->role == FLP_NODE_EXCHANGE
            ? &job->exchanges.at[job->nodes.at[piece->span].exchange]
            : NULL;
    const enum et_node_type type = type_of(piece, exchange);
    self->name.size = self->rest.size = 0;
    put_name(self, piece);
    put_place(self, piece);
    if (exchange)
        put_exchange(self, exchange);
    put_marks(&self->rest, piece, type);
    if (piece->part == ET_PART_MAIN) /* ASTRA-sim takes any METADATA node's inputs for groups */
        flp_et_put_kept_attributes(&self->graph->kept, piece->span, type != ET_METADATA_NODE,
                                   &self->rest);
    const uint64_t start = et_microseconds(piece->start);
    *out = (struct et_node){
        .name = flp_buffer_bytes(&self->name),
        .type = type,
        .start_us = !job || job->times == FLP_TIMES_RECORDED ? start : 0,
        .duration_us =
            !job || job->times != FLP_TIMES_NONE ? et_microseconds(piece->end) - start : 0,
        .rest = flp_buffer_bytes(&self->rest),
    };
    return !self->name.failed && !self->rest.failed && !self->scratch.failed;
}

void flp_et_describer_free(struct et_describer *self)
{
    flp_labels_free(&self->labels);
    flp_et_groups_free(&self->groups);
    flp_buffer_free(&self->name);
    flp_buffer_free(&self->rest);
    flp_buffer_free(&self->scratch);
}
