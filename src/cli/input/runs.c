#include "cli/input/runs.h"

#include "cli/common/budget.h"
#include "cli/common/progress.h"
#include "cli/input/sitting.h"
#include "model/features.h"

/* Two inputs and a copy for the run that it reads, and a copy for one that waits to be taken. */
#define FILES_PER_THREAD 4
#define TELLING_SPANS 16

/* What a thread has made of one run's files. A merged file it only opens. */
struct outcome {
    struct flp_input first;
    bool is_merged;
    struct cli_sitting sitting;
    struct flp_run run;
    struct flp_buffer complaints;
    int result;
};

struct slot {
    uint64_t weight;
    struct outcome *outcome; /* NULL before the work, after the taking, or for want of memory */
};

struct reading {
    struct flp_tasks tasks;
    struct cli_runs *runs;
    struct flp_file_groups groups;
    FLP_ARRAY(struct slot) slots; /* beside them */
    int result;
};

/* No two recordings agree to the nanosecond. Stretches with few spans may, and so may traces that a
 * program made up, so for those the names must agree too. */
static uint64_t fingerprint_of(const struct flp_run *run, const struct flp_catalog *catalog)
{
    const struct flp_digest *digest = &catalog->digest;
    const bool is_unique = flp_pairs_get(&run->metadata, FLP_FEATURE_CLOCK) &&
                           (!catalog->is_excerpt || digest->whole.at[0].spans >= TELLING_SPANS);
    uint64_t hash = flp_hash(FLP_HASH_SEED, flp_bytes_of(is_unique ? "" : run->name));
    hash = hash * FLP_MAP_SPREAD + digest->whole.at[0].duration_ns;
    hash = hash * FLP_MAP_SPREAD + digest->whole.at[0].events;
    for (size_t i = 0; i < digest->stages.count; i++)
        hash += digest->stages.at[i].total_ns * FLP_MAP_SPREAD;
    return hash ? hash : 1;
}

/* Fails only for want of memory. */
static bool note_run(struct cli_runs *runs, const struct flp_run *run,
                     const struct flp_catalog *catalog, bool *is_repeat)
{
    struct flp_map_entry *times = flp_map_insert(runs->fingerprints, fingerprint_of(run, catalog));
    *is_repeat = times && times->index++ > 0;
    if (*is_repeat && runs->repeats++ == 0)
        cli_warn("%s is the same as an earlier run; repeats %s", run->name,
                 runs->leaves_out_repeats ? "are left out" : "count again");
    return times != NULL;
}

static int hand_over(struct cli_runs *runs, const struct cli_sitting *sitting, struct flp_run *run,
                     uint64_t weight)
{
    const struct flp_catalog *catalog = &sitting->catalog;
    run->weight = flp_multiply_saturating(run->weight, weight);
    runs->damaged |= sitting->files.damaged;
    if (flp_digest_is_empty(&catalog->digest))
        return CLI_GO_ON;
    bool is_repeat = false;
    if (runs->fingerprints && !note_run(runs, run, catalog, &is_repeat))
        return cli_fail_memory();
    if (is_repeat && runs->leaves_out_repeats)
        return CLI_GO_ON;
    runs->taken++;
    return runs->take(runs,
                      &(struct cli_digested_run){ run, catalog, &catalog->digest,
                                                  sitting->export.out, sitting->files.damaged });
}

int cli_runs_take_merged(struct cli_runs *runs, struct flp_merged_reader *reader,
                         struct flp_run *run, uint64_t weight)
{
    if (run->is_summary && !cli_reading_is_whole(&runs->reading))
        return cli_fail(
            "%s holds only a summary of %s, in which --from and --to-time find no times",
            reader->in->path, run->name);
    struct cli_sitting sitting;
    struct flp_error err;
    int result = cli_sitting_begin(&sitting, runs, run->is_summary);
    if (result == CLI_GO_ON)
        result = cli_files_note(
            &sitting.files,
            flp_merged_read_run(reader, run, &sitting.catalog, sitting.files.import.out, &err),
            &err);
    if (result == CLI_GO_ON)
        result = cli_sitting_finish(&sitting, run);
    if (result == CLI_GO_ON)
        result = hand_over(runs, &sitting, run, weight);
    cli_sitting_free(&sitting);
    return result;
}

struct weighted_visit {
    struct cli_merged_visitor visitor;
    struct cli_runs *runs;
    uint64_t weight;
};

static int visit(struct cli_merged_visitor *self, struct flp_merged_reader *reader,
                 struct flp_run *run)
{
    const struct weighted_visit *weighted = (struct weighted_visit *)self;
    weighted->runs->seen = self->seen;
    return cli_runs_take_merged(weighted->runs, reader, run, weighted->weight);
}

static int read_merged(struct cli_runs *runs, struct flp_input *in, uint64_t weight)
{
    struct weighted_visit weighted = {
        { .visit = visit, .selection = runs->selection, .seen = runs->seen }, runs, weight
    };
    const int result = cli_merged_visit(&weighted.visitor, in);
    runs->seen = weighted.visitor.seen;
    runs->damaged |= weighted.visitor.damaged;
    return result;
}

static int read_plain(struct outcome *outcome, const struct cli_runs *runs,
                      const struct flp_file_group *group)
{
    struct cli_sitting *sitting = &outcome->sitting;
    int result = cli_sitting_begin(sitting, runs, false);
    if (result == CLI_GO_ON)
        result = cli_files_take(&sitting->files, &outcome->first);
    for (size_t i = 1; result == CLI_GO_ON && i < group->paths.count; i++) {
        struct flp_input in;
        result = cli_open_trace(&in, group->paths.at[i]);
        in.may_read_ahead = outcome->first.may_read_ahead;
        if (result == CLI_GO_ON)
            result = flp_merged_recognizes(&in) ? cli_fail_for_mixing(in.path)
                                                : cli_files_take(&sitting->files, &in);
        flp_input_close(&in);
    }
    result = cli_files_end(&sitting->files, result);
    if (result == CLI_GO_ON && !flp_run_init(&outcome->run, group->name, sitting->catalog.format,
                                             &sitting->catalog.metadata))
        result = cli_fail_memory();
    return result == CLI_GO_ON ? cli_sitting_finish(sitting, &outcome->run) : result;
}

static void work(struct flp_tasks *self, size_t index)
{
    struct reading *reading = (struct reading *)self;
    const struct flp_file_group *group = &reading->groups.at[index];
    struct outcome *outcome = reading->slots.at[index].outcome = calloc(1, sizeof *outcome);
    if (!outcome)
        return;
    cli_hold_complaints(&outcome->complaints);
    outcome->result = cli_open_trace(&outcome->first, group->paths.at[0]);
    outcome->is_merged = outcome->result == CLI_GO_ON && flp_merged_recognizes(&outcome->first);
    if (outcome->result == CLI_GO_ON && !outcome->is_merged) {
        outcome->first.may_read_ahead = 2 * self->count <= cli_budget_threads();
        outcome->result = read_plain(outcome, reading->runs, group);
        flp_input_close(&outcome->first);
    }
    cli_hold_complaints(NULL);
}

static void drop_outcome(struct slot *slot)
{
    struct outcome *outcome = slot->outcome;
    if (!outcome)
        return;
    flp_input_close(&outcome->first);
    cli_sitting_free(&outcome->sitting);
    flp_run_free(&outcome->run);
    flp_buffer_free(&outcome->complaints);
    free(outcome);
    slot->outcome = NULL;
}

/* A plain run's metadata may come last, so whether it is selected shows only now. */
static int take_outcome(struct cli_runs *runs, struct outcome *outcome, uint64_t weight)
{
    if (!cli_voice_complaints(&outcome->complaints))
        return CLI_FAILED;
    if (outcome->result != CLI_GO_ON)
        return outcome->result;
    if (outcome->is_merged && runs->sole_name)
        return cli_fail("%s: a merged file cannot be read as part of a run", outcome->first.path);
    if (outcome->is_merged)
        return read_merged(runs, &outcome->first, weight);
    runs->seen++;
    return !runs->selection || cli_selects(runs->selection, &outcome->run, runs->seen)
               ? hand_over(runs, &outcome->sitting, &outcome->run, weight)
               : CLI_GO_ON;
}

/* What follows a merged file must be merged too. */
static int read_more_merged(struct cli_runs *runs, const struct flp_paths *paths, uint64_t weight)
{
    int result = CLI_GO_ON;
    for (size_t i = 1; result == CLI_GO_ON && i < paths->count; i++) {
        struct flp_input in;
        result = cli_open_trace(&in, paths->at[i]);
        if (result == CLI_GO_ON)
            result = flp_merged_recognizes(&in) ? read_merged(runs, &in, weight)
                                                : cli_fail_for_mixing(paths->at[0]);
        flp_input_close(&in);
    }
    return result;
}

static bool take(struct flp_tasks *self, size_t index)
{
    struct reading *reading = (struct reading *)self;
    struct slot *slot = &reading->slots.at[index];
    reading->result = slot->outcome ? take_outcome(reading->runs, slot->outcome, slot->weight)
                                    : cli_fail_memory();
    if (reading->result == CLI_GO_ON && slot->outcome->is_merged)
        reading->result =
            read_more_merged(reading->runs, &reading->groups.at[index].paths, slot->weight);
    drop_outcome(slot);
    return reading->result == CLI_GO_ON;
}

/* Its files are still to be listed. NULL for want of memory. */
static struct flp_file_group *add_only_group(struct reading *reading, const char *name)
{
    struct flp_file_group *group = flp_array_push(&reading->groups);
    struct slot *slot = flp_array_push(&reading->slots);
    if (!group || !slot || !(group->name = strdup(name)))
        return NULL;
    slot->weight = 1;
    return group;
}

static int add_sole_run(struct reading *reading, const struct cli_input *inputs, size_t count)
{
    struct flp_file_group *group = add_only_group(reading, reading->runs->sole_name);
    for (size_t i = 0; i < count; i++) {
        if (!group || !flp_paths_add(&group->paths, inputs[i].path))
            return cli_fail_memory();
        cli_progress_expect(inputs[i].path);
    }
    return CLI_GO_ON;
}

static int add_input(struct reading *reading, struct cli_input input)
{
    struct flp_file_groups *groups = &reading->groups;
    const int result = cli_is_folder(input.path)
                           ? cli_group_folder(groups, input.path, reading->runs->reading.format)
                           : cli_group_file(groups, input.path);
    if (result != CLI_GO_ON)
        return result;
    if (!flp_array_reserve(&reading->slots, groups->count))
        return cli_fail_memory();
    while (reading->slots.count < groups->count) {
        const struct flp_paths *paths = &groups->at[reading->slots.count].paths;
        reading->slots.at[reading->slots.count++].weight = input.weight;
        for (size_t i = 0; i < paths->count; i++)
            cli_progress_expect(paths->at[i]);
    }
    return CLI_GO_ON;
}

/* Unless there has been a failure already. It frees the reading either way. */
static int read_groups(struct reading *reading)
{
    reading->tasks.count = reading->result == CLI_GO_ON ? reading->slots.count : 0;
    struct flp_map fingerprints = { 0 };
    reading->runs->fingerprints = &fingerprints;
    cli_progress_read(&reading->tasks, cli_budget_threads_with_files(FILES_PER_THREAD));
    reading->runs->fingerprints = NULL;
    flp_map_free(&fingerprints);
    for (size_t i = 0; i < reading->slots.count; i++)
        drop_outcome(&reading->slots.at[i]);
    free(reading->slots.at);
    flp_file_groups_free(&reading->groups);
    return reading->result;
}

int cli_runs_read(struct cli_runs *runs, const struct cli_input *inputs, size_t count)
{
    struct reading reading = { .tasks = { work, take, 0 }, .runs = runs, .result = CLI_GO_ON };
    if (runs->sole_name)
        reading.result = add_sole_run(&reading, inputs, count);
    else
        for (size_t i = 0; reading.result == CLI_GO_ON && i < count; i++)
            reading.result = add_input(&reading, inputs[i]);
    return read_groups(&reading);
}

static int add_parts(struct reading *reading, const struct cli_words *paths)
{
    struct flp_file_group *group = add_only_group(reading, paths->at[0]);
    if (!group)
        return cli_fail_memory();
    const struct flp_importer *only;
    const int result = cli_find_importer(reading->runs->reading.format, &only);
    return result == CLI_GO_ON ? cli_list_files(&group->paths, paths, only) : result;
}

int cli_runs_read_parts(struct cli_runs *runs, const struct cli_words *paths)
{
    struct reading reading = { .tasks = { work, take, 0 }, .runs = runs };
    reading.result = add_parts(&reading, paths);
    return read_groups(&reading);
}
