/* The importer. Rotated files may come in any order and a call may straddle two of them, so nothing
 * is delivered before the last. */
#include "formats/mediapipe/binary.h"
#include "formats/mediapipe/mediapipe.h"
#include "formats/mediapipe/run.h"
#include "formats/mediapipe/text.h"

#define SNIFFED_BYTES ((size_t)64 << 10)
#define PLACING_BYTES ((size_t)1 << 20) /* the graph may come before the trace */

enum flp_status flp_mp_refuse(const struct mp_file *file, struct flp_bytes place, const char *cause,
                              struct flp_error *err)
{
    if (file->was_text)
        return flp_fail(err, FLP_ERR_FORMAT, "%.256s: %s", file->path, cause);
    return flp_fail_at(err, FLP_ERR_FORMAT, file->path, (uint64_t)(place.data - file->bytes.data),
                       "%s", cause);
}

static void copy_binary(struct flp_bytes bytes, struct flp_buffer *out)
{
    flp_put_bytes(out, bytes);
    flp_mp_undo_text_mode(out);
}

static void drop_copy(struct flp_input *in, struct flp_buffer *copy)
{
    if (copy->failed)
        flp_input_starve(in);
    flp_buffer_free(copy);
}

static bool recognizes(struct flp_input *in)
{
    struct flp_bytes start;
    if (flp_input_peek(in, SNIFFED_BYTES, &start, NULL) != FLP_OK)
        return false;
    struct flp_buffer binary = { 0 };
    copy_binary(start, &binary);
    const bool is_binary = flp_mp_binary_recognizes(flp_buffer_bytes(&binary));
    drop_copy(in, &binary);
    return is_binary || flp_mp_text_recognizes(start);
}

static uint64_t base_time_in_binary(struct flp_bytes start)
{
    struct flp_field part, field;
    for (struct flp_cursor parts = flp_cursor_over(start); mp_next_part(&parts, &part);)
        for (struct flp_cursor fields = flp_cursor_over(part.bytes);
             part.number == MP_PROFILE_TRACE && mp_next(&fields, &field);)
            if (field.number == MP_TRACE_BASE_TIME && field.value)
                return field.value;
    return 0;
}

/* The files of one run have the same base time. One without a trace has none, and stays alone. */
static struct flp_place place(struct flp_input *in)
{
    struct flp_bytes start;
    if (flp_input_peek(in, PLACING_BYTES, &start, NULL) != FLP_OK)
        return (struct flp_place){ 0 };
    struct flp_buffer binary = { 0 };
    if (flp_mp_text_recognizes(start))
        (void)flp_mp_text_to_binary(start, in->path, &binary, NULL); /* it may well be cut */
    else
        copy_binary(start, &binary);
    const uint64_t base_time = base_time_in_binary(flp_buffer_bytes(&binary));
    drop_copy(in, &binary);
    return (struct flp_place){ .family = base_time };
}

static void free_run(void *state)
{
    struct mp_run *run = state;
    for (size_t i = 0; i < run->sums.count; i++)
        free(run->sums.at[i].histogram.buckets.at);
    flp_mp_graph_free(&run->graph);
    flp_symbols_free(&run->sum_keys);
    flp_symbols_free(&run->files);
    free(run->marks.at);
    free(run->calls.at);
    free(run->bounds.at);
    free(run->sums.at);
    free(run);
}

static struct mp_run *new_run(void)
{
    struct mp_run *run = calloc(1, sizeof *run);
    if (!run)
        return NULL;
    run->base_time = FLP_UNKNOWN;
    if (flp_mp_graph_init(&run->graph) && flp_array_cover(&run->marks, 0) &&
        flp_array_cover(&run->calls, 0) && flp_array_cover(&run->bounds, 0))
        return run;
    free_run(run);
    return NULL;
}

/* A folder often holds a file in both forms, whose figures would then count twice. */
static enum flp_status refuse_repeat(struct mp_run *run, const struct mp_file *file,
                                     size_t first_mark, struct flp_error *err)
{
    const size_t count = run->marks.count - first_mark, files = run->files.entries.count;
    if (count == 0)
        return FLP_OK;
    const struct mp_mark *first = &run->marks.at[first_mark], *last = first + count - 1;
    if (!flp_symbol_of(&run->files, MP_TUPLE((int64_t)count, first->time, last->time)))
        return flp_fail_memory(err);
    if (run->files.entries.count > files)
        return FLP_OK;
    return flp_fail(err, FLP_ERR_FORMAT,
                    "%.256s: it has the same records as an earlier file; name only one of them",
                    file->path);
}

static enum flp_status decode(struct mp_run *run, struct mp_file *file, struct flp_error *err)
{
    const size_t first_mark = run->marks.count;
    enum flp_status status = flp_mp_read_config(&run->graph, file) ? FLP_OK : flp_fail_memory(err);
    struct flp_field part;
    for (struct flp_cursor parts = flp_cursor_over(file->bytes);
         status == FLP_OK && mp_next_part(&parts, &part);) {
        if (part.number == MP_PROFILE_TRACE)
            status = flp_mp_read_trace(run, file, part.bytes, err);
        else if (part.number == MP_PROFILE_CALCULATOR)
            status = flp_mp_read_profile(run, file, part.bytes, err);
    }
    free(file->nodes.at);
    free(file->streams.at);
    return status == FLP_OK ? refuse_repeat(run, file, first_mark, err) : status;
}

static enum flp_status to_binary(struct flp_bytes content, struct mp_file *file,
                                 struct flp_buffer *binary, struct flp_error *err)
{
    file->was_text = flp_mp_text_recognizes(content);
    if (file->was_text)
        return flp_mp_text_to_binary(content, file->path, binary, err);
    copy_binary(content, binary);
    return binary->failed ? flp_fail_memory(err)
                          : flp_mp_binary_check(flp_buffer_bytes(binary), file->path, err);
}

static enum flp_status read_file(struct flp_input *in, struct flp_import *import,
                                 struct flp_error *err)
{
    if (!import->state)
        import->state = new_run();
    if (!import->state)
        return flp_fail_memory(err);
    struct flp_bytes content;
    enum flp_status status =
        flp_input_peek_rest(in, MP_MAX_FILE_BYTES, "a GraphProfile", &content, err);
    if (status != FLP_OK)
        return status;
    struct mp_file file = { .path = in->path };
    struct flp_buffer binary = { 0 };
    status = to_binary(content, &file, &binary, err);
    flp_input_skip(in, content.size);
    if (status == FLP_OK || status == FLP_ERR_DAMAGED) {
        file.bytes = flp_buffer_bytes(&binary);
        const enum flp_status decoded = decode(import->state, &file, err);
        status = decoded == FLP_OK ? status : decoded;
    }
    flp_buffer_free(&binary);
    return status;
}

static enum flp_status deliver(struct flp_import *import, struct flp_error *err)
{
    struct mp_run *run = import->state;
    enum flp_status status = flp_mp_graph_declare(&run->graph, import->catalog, err);
    if (status == FLP_OK)
        status = flp_mp_declare_sums(run, import->catalog, err);
    if (status == FLP_OK && !flp_mp_find_calls(run))
        status = flp_fail_memory(err);
    return status == FLP_OK ? flp_mp_tell(run, import->catalog, import->out, err) : status;
}

const struct flp_importer flp_mediapipe_importer = {
    .name = "mediapipe",
    .recognizes = recognizes,
    .telling_names = "*.binarypb?(.gz|.zst)",
    .place = place,
    .read = read_file,
    .deliver = deliver,
    .free_state = free_run,
};
