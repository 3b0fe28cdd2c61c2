#include "formats/trace_event/reader.h"

#include "formats/trace_event/detect.h"
#include "formats/trace_event/run.h"
#include "model/features.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static bool recognizes(struct flp_input *in)
{
    size_t ahead;
    return flp_te_find(in, &ahead, NULL) != FLP_TE_NO_TRACE || flp_te_is_empty_array(in);
}

static enum flp_status read_file(struct flp_input *in, struct flp_import *import,
                                 struct flp_error *err)
{
    struct flp_te_run *run = import->state;
    if (!run) {
        import->state = run = malloc(sizeof *run);
        if (!run)
            return flp_fail_memory(err);
        flp_te_run_init(run, import->catalog, !import->out->ignores_attributes);
    }
    return flp_te_parse(in, &run->listener, err);
}

static enum flp_status note(struct flp_te_run *run, const char *what, uint64_t count,
                            struct flp_error *err)
{
    char key[64], value[32];
    snprintf(key, sizeof key, "trace_event.%s", what);
    snprintf(value, sizeof value, "%" PRIu64, count);
    return flp_catalog_set_metadata(run->catalog, flp_bytes_of(key), flp_bytes_of(value), err);
}

static enum flp_status warn_of_flows(struct flp_te_run *run, struct flp_error *err)
{
    const uint64_t stray = run->oddities[FLP_TE_STRAY_HOP],
                   reused = run->oddities[FLP_TE_REUSED_FLOW_ID];
    char sentence[200];
    snprintf(sentence, sizeof sentence,
             "Paths may be incomplete: %" PRIu64
             " flow events had no start or no span to bind to, and %" PRIu64 " flows reused an id.",
             stray, reused);
    return stray || reused
               ? flp_catalog_set_metadata(run->catalog, flp_bytes_of(FLP_FEATURE_CAVEAT "flows"),
                                          flp_bytes_of(sentence), err)
               : FLP_OK;
}

/* Accounts in the metadata for every event that was read. */
static enum flp_status note_counts(struct flp_te_run *run, struct flp_error *err)
{
    static const char *const oddities[FLP_TE_ODDITIES] = {
        [FLP_TE_NO_TIME] = "without_ts",
        [FLP_TE_NO_DURATION] = "without_dur",
        [FLP_TE_UNCLOSED] = "unclosed_begins",
        [FLP_TE_STRAY_END] = "stray_ends",
        [FLP_TE_STRAY_ASYNC_END] = "stray_async_ends",
        [FLP_TE_STRAY_HOP] = "stray_flow_events",
        [FLP_TE_REUSED_FLOW_ID] = "reused_flow_ids",
    };
    enum flp_status status = FLP_OK;
    uint64_t events = 0;
    for (int phase = 0; status == FLP_OK && phase < (int)FLP_COUNT(run->phases); phase++) {
        char what[16];
        snprintf(what, sizeof what, "phase.%c", phase);
        if (run->phases[phase] && isgraph(phase))
            status = note(run, what, run->phases[phase], err);
        events += run->phases[phase];
    }
    for (size_t i = 0; status == FLP_OK && i < FLP_TE_ODDITIES; i++)
        if (run->oddities[i])
            status = note(run, oddities[i], run->oddities[i], err);
    if (status == FLP_OK && run->earliest < 0)
        status = note(run, "shift_ns", (uint64_t)-run->earliest, err);
    return status == FLP_OK ? note(run, "events", events, err) : status;
}

enum flp_status flp_te_arrange(struct flp_te_run *run, const bool *yields, struct flp_error *err)
{
    return flp_te_merge_threads(run) && flp_te_pair(run, yields) && flp_te_link_flows(run)
               ? note_counts(run, err)
               : flp_fail_memory(err);
}

static enum flp_status deliver(struct flp_import *import, struct flp_error *err)
{
    struct flp_te_run *run = import->state;
    enum flp_status status = flp_te_end_part(run, err);
    if (status == FLP_OK)
        status = flp_te_arrange(run, NULL, err);
    if (status == FLP_OK)
        status = warn_of_flows(run, err);
    return status == FLP_OK ? flp_te_replay(run, import->out, err) : status;
}

static void free_state(void *state)
{
    flp_te_run_free(state);
    free(state);
}

const struct flp_importer flp_trace_event_importer = {
    .name = "trace-event",
    .unmarked_waits = true,
    .recognizes = recognizes,
    .read = read_file,
    .deliver = deliver,
    .free_state = free_state,
};
