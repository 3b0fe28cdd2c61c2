#include "formats/pytorch/reader.h"

#include "formats/pytorch/detect.h"
#include "formats/pytorch/place.h"
#include "formats/pytorch/run.h"

#include <inttypes.h>

static bool recognizes(struct flp_input *in)
{
    size_t ahead;
    return flp_pt_is_host_trace(in, &ahead) || flp_pt_is_kineto_trace(in);
}

static enum flp_status checked(const struct flp_pt_run *run, enum flp_status status,
                               struct flp_error *err)
{
    const bool failed = run->failed || run->te.listener.symbols.failed ||
                        run->te.attributes.failed || run->te.text.failed;
    return failed && (status == FLP_OK || status == FLP_ERR_DAMAGED) ? flp_fail_memory(err)
                                                                     : status;
}

static enum flp_status read_traces(struct flp_pt_run *run, struct flp_input *in,
                                   struct flp_error *err)
{
    size_t ahead;
    if (!flp_pt_is_host_trace(in, &ahead))
        return flp_te_parse(in, &run->te.listener, err);
    enum flp_status status;
    do
        status = flp_pt_read_host(run, in, ahead, err);
    while (status == FLP_OK && !run->failed && flp_pt_is_host_trace(in, &ahead));
    return status;
}

static enum flp_status read_file(struct flp_input *in, struct flp_import *import,
                                 struct flp_error *err)
{
    struct flp_pt_run *run = import->state;
    if (!run) {
        import->state = run = calloc(1, sizeof *run);
        if (!run)
            return flp_fail_memory(err);
        flp_te_run_init(&run->te, import->catalog, !import->out->ignores_attributes);
        run->wants_nodes = !import->out->ignores_nodes;
        run->te.describe = run->wants_nodes ? flp_pt_describe : NULL;
        run->overview.world_size = FLP_UNKNOWN;
        run->is_apart = import->apart != NULL;
        flp_pt_listen(run);
    }
    run->path = in->path;
    const enum flp_status status = read_traces(run, in, err);
    run->path = NULL;
    return checked(run, status, err);
}

/* So that any row can be looked up. */
static enum flp_status end_rows(struct flp_pt_run *run, struct flp_error *err)
{
    const size_t count = run->te.rows.count;
    flp_pt_got(run, flp_array_cover(&run->categories, count));
    if (run->wants_nodes || run->hosts.count)
        flp_pt_got(run,
                   flp_array_cover(&run->nodes, count) && flp_array_cover(&run->serials, count));
    return checked(run, flp_te_end_part(&run->te, err), err);
}

static enum flp_status settle_files(struct flp_pt_run *run, struct flp_error *err)
{
    enum flp_status status = end_rows(run, err);
    if (status != FLP_OK)
        return status;
    flp_pt_find_partners(run);
    status = checked(run, flp_pt_adopt_lone_hosts(run, err), err);
    if (status == FLP_OK)
        status = end_rows(run, err);
    if (status == FLP_OK)
        flp_pt_assign_ranks(run);
    return checked(run, status, err);
}

/* Where spans overlap, the nodes keep their track. But a send or a receive on the host outlasts
 * the operator that began it, while the thread goes on. */
static enum flp_status arrange(struct flp_pt_run *run, struct flp_error *err)
{
    bool *yields = calloc((size_t)run->te.rows.count + 1, sizeof *yields);
    if (!yields)
        return flp_fail_memory(err);
    for (uint32_t row = 0; row < run->te.rows.count; row++) {
        const enum flp_pt_category category = flp_pt_category_of(run, row);
        yields[row] =
            category <= FLP_PT_SYNC ||
            (flp_pt_is_operator(category) && flp_pt_meaning_of(run, row) == FLP_PT_HOST_EXCHANGE);
    }
    const enum flp_status status = flp_te_arrange(&run->te, yields, err);
    free(yields);
    if (status == FLP_OK) /* Kineto starts arrows from calls that launch nothing too */
        flp_te_drop_lone_starts(&run->te);
    return status;
}

static void link_nodes(struct flp_pt_run *run)
{
    flp_pt_index_nodes(run);
    for (size_t i = 0; !run->failed && i < run->traces.count; i++) {
        struct flp_pt_trace *trace = &run->traces.at[i];
        flp_pt_link_launches(run, trace);
        flp_pt_gather_terms(run, trace);
        flp_pt_link_streams(run, trace);
        flp_pt_link_threads(run, trace);
    }
    for (size_t i = 0; !run->failed && i < run->hosts.count; i++)
        if (run->hosts.at[i].trace != FLP_PT_NONE)
            flp_pt_link_tensors(run, &run->hosts.at[i]);
    if (!run->failed)
        flp_pt_resolve_groups(run);
}

static void note_host_header(struct flp_pt_run *run, const struct flp_pt_host *host)
{
    struct flp_cursor members = flp_cursor_over(flp_buffer_bytes(&host->header));
    for (struct flp_te_arg member; flp_te_next_arg(&members, &member);) {
        char key[128];
        snprintf(key, sizeof key, "pytorch.host.%" PRIu32 ".%.*s", run->traces.at[host->trace].rank,
                 (int)member.key.size, (const char *)member.key.data);
        flp_pt_set_metadata(run, key, member.value.text);
    }
}

static void note_metadata(struct flp_pt_run *run, const struct flp_apart *apart)
{
    if (apart)
        flp_pt_leave_notes(run, apart);
    else
        flp_pt_got(run, flp_pt_note_overview(&run->overview, run->te.catalog));
    for (size_t i = 0; i < run->hosts.count; i++)
        if (run->hosts.at[i].trace != FLP_PT_NONE)
            note_host_header(run, &run->hosts.at[i]);
}

static enum flp_status deliver(struct flp_import *import, struct flp_error *err)
{
    struct flp_pt_run *run = import->state;
    enum flp_status status = settle_files(run, err);
    if (status == FLP_OK)
        status = arrange(run, err);
    if (status != FLP_OK)
        return status;
    if (run->wants_nodes)
        link_nodes(run);
    note_metadata(run, import->apart);
    status = checked(run, FLP_OK, err);
    return status == FLP_OK ? flp_te_replay(&run->te, import->out, err) : status;
}

static void free_state(void *state)
{
    struct flp_pt_run *run = state;
    for (size_t i = 0; i < run->traces.count; i++) {
        flp_pt_origin_free(&run->traces.at[i].origin);
        free(run->traces.at[i].nodes.at);
        free(run->traces.at[i].issued.at);
    }
    for (size_t i = 0; i < run->hosts.count; i++) {
        struct flp_pt_host *host = &run->hosts.at[i];
        flp_pt_origin_free(&host->origin);
        free(host->nodes.at);
        free(host->tensors.at);
        free(host->terms.at);
        flp_buffer_free(&host->header);
    }
    free(run->traces.at);
    free(run->hosts.at);
    free(run->senses.at);
    free(run->categories.at);
    free(run->nodes.at);
    free(run->serials.at);
    free(run->links.at);
    free(run->last_ids.at);
    flp_keyed_free(&run->talks);
    flp_keyed_free(&run->syncs);
    flp_te_run_free(&run->te);
    free(run);
}

const struct flp_importer flp_pytorch_importer = {
    .name = "pytorch",
    .unmarked_waits = true,
    .recognizes = recognizes,
    .file_names = "*.pt.trace.json?(.gz|.zst)",
    .place = flp_pt_place,
    .read = read_file,
    .deliver = deliver,
    .free_state = free_state,
    .joiner = &flp_pt_joiner,
};
