/* The importer: tells the forms of a file apart, and says what the figures rest on. */
#include "base/units.h"
#include "formats/chakra/binary.h"
#include "formats/chakra/chakra.h"
#include "formats/chakra/groups.h"
#include "formats/chakra/json_file.h"
#include "formats/chakra/ranks.h"
#include "formats/chakra/teller.h"
#include "model/features.h"

#include <dirent.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>

#define FILE_NAMES "*.e[tg]?(.gz|.zst)"

static bool lies_beside_a_trace(const char *path)
{
    char *copy = strdup(path);
    DIR *folder = copy ? opendir(dirname(copy)) : NULL;
    const struct dirent *entry = NULL;
    while (folder && (entry = readdir(folder)) && fnmatch(FILE_NAMES, entry->d_name, FNM_EXTMATCH))
        continue;
    const bool found = entry != NULL;
    if (folder)
        closedir(folder);
    free(copy);
    return found;
}

/* Any program might write what a file of groups holds, so its content does not suffice. */
static bool recognizes(struct flp_input *in)
{
    return flp_et_is_binary(in) || flp_et_json_form(in) != ET_NO_JSON ||
           (flp_et_is_groups_file(in) && lies_beside_a_trace(in->path));
}

static enum flp_status read_groups_file(struct et_run *run, struct flp_input *in,
                                        struct flp_error *err)
{
    free(run->groups_path);
    run->groups_path = strdup(in->path);
    if (!run->groups_path)
        return flp_fail_memory(err);
    struct flp_json_reader json;
    flp_json_reader_begin(&json, in, err);
    const enum flp_status status = flp_et_read_groups(run->catalog, &json, err);
    const enum flp_status read = flp_json_reader_end(&json);
    return status == FLP_OK ? read : status;
}

static enum flp_status read_file(struct flp_input *in, struct flp_import *import,
                                 struct flp_error *err)
{
    if (!import->state)
        import->state = calloc(1, sizeof(struct et_run));
    struct et_run *run = import->state;
    if (!run)
        return flp_fail_memory(err);
    run->catalog = import->catalog;
    run->keeps_records = !import->out->ignores_attributes;
    const enum et_json_form form = flp_et_json_form(in);
    if (form != ET_NO_JSON)
        return flp_et_read_json(run, in, form, err);
    return flp_et_is_groups_file(in) ? read_groups_file(run, in, err)
                                     : flp_et_read_binary(run, in, err);
}

/* The first error sticks. */
struct notes {
    struct flp_catalog *catalog;
    enum flp_status status;
    struct flp_error *err;
};

static FLP_PRINTF(4, 5) void note_if(struct notes *notes, bool holds, const char *key,
                                     const char *format, ...)
{
    char text[256];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (holds && notes->status == FLP_OK)
        notes->status = flp_catalog_set_metadata(notes->catalog, flp_bytes_of(key),
                                                 flp_bytes_of(text), notes->err);
}

static const char *origin_of_times(const struct et_run *run)
{
    bool has_starts = false, has_durations = false;
    for (size_t i = 0; i < run->graphs.count; i++) {
        has_starts |= run->graphs.at[i].has_starts;
        has_durations |= run->graphs.at[i].has_durations;
    }
    if (has_starts && !run->doubts.scheduled)
        return "recorded";
    return has_durations ? "scheduled" : "none";
}

static const char *have(uint64_t count)
{
    return count == 1 ? " has" : "s have";
}

static enum flp_status note_times(const struct et_run *run, struct flp_error *err)
{
    const struct et_doubts *doubts = &run->doubts;
    const char *times = origin_of_times(run);
    struct notes notes = { run->catalog, FLP_OK, err };
    note_if(&notes, true, FLP_FEATURE_EXECUTION, "%s", times);
    note_if(&notes, strcmp(times, "scheduled") == 0, FLP_FEATURE_CAVEAT "scheduled",
            "The graph has no start times, so each node is scheduled as early as its dependencies "
            "allow, with no limit on threads, streams or network.");
    note_if(&notes, doubts->placed, FLP_FEATURE_CAVEAT "placed",
            "%s node%s no start time; such a node is put as early as its dependencies allow.",
            flp_show_count(doubts->placed).text, have(doubts->placed));
    note_if(&notes, doubts->untimed, FLP_FEATURE_CAVEAT "untimed",
            "%s states no durations, so its times are unknown.",
            doubts->untimed == run->rows.count ? "The graph" : "The graph of at least one rank");
    note_if(&notes, doubts->instantaneous, FLP_FEATURE_CAVEAT "exchanges",
            "%s exchange%s no duration, so the figures leave out that communication.",
            flp_show_count(doubts->instantaneous).text, have(doubts->instantaneous));
    note_if(&notes, doubts->out_of_range, FLP_FEATURE_CAVEAT "range",
            "%s node%s a start or a duration of over a century, which is taken as unknown.",
            flp_show_count(doubts->out_of_range).text, have(doubts->out_of_range));
    note_if(&notes, doubts->has_cycle, FLP_FEATURE_CYCLES,
            "Some dependencies form a cycle, and cannot all hold; `flowprof check` shows it.");
    note_if(&notes, run->stages.is_folded, FLP_FEATURE_CAVEAT "names",
            "The nodes have over %s names, so names that differ only in their numbers (#) are one "
            "stage%s.",
            flp_show_count(ET_MAX_STAGES).text,
            run->stages.has_overflowed ? ", and the latest names go by their node's type" : "");
    return notes.status;
}

static uint32_t count_ranks(const struct et_run *run)
{
    uint32_t ranks = 0;
    for (size_t i = 0; i < run->graphs.count; i++)
        ranks = FLP_MAX(ranks, run->graphs.at[i].rank + 1);
    return ranks;
}

static enum flp_status deliver(struct flp_import *import, struct flp_error *err)
{
    struct et_run *run = import->state;
    if (run->graphs.count == 0 && run->groups_path)
        return flp_fail(err, FLP_ERR_FORMAT,
                        "%.256s: it holds only groups of ranks; name their .et files too",
                        run->groups_path);
    if (run->graphs.count == 0)
        return flp_fail(err, FLP_ERR_FORMAT, "no Chakra trace could be read");
    enum flp_status status = flp_et_assign_ranks(run, err);
    if (status == FLP_OK)
        status = flp_et_fill_groups(run->catalog, count_ranks(run), err);
    if (status != FLP_OK)
        return status;
    struct et_turn *order = flp_et_schedule(run);
    status = order ? note_times(run, err) : flp_fail_memory(err);
    if (status == FLP_OK)
        status = flp_et_tell(run, order, import->out, err);
    free(order);
    return status;
}

static void free_state(void *state)
{
    flp_et_run_free(state);
    free(state);
}

const struct flp_importer flp_chakra_importer = {
    .name = "chakra",
    .file_names = FILE_NAMES,
    .unmarked_waits = true,
    .recognizes = recognizes,
    .read = read_file,
    .deliver = deliver,
    .free_state = free_state,
};
