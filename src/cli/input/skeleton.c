#include "cli/input/skeleton.h"

#include "cli/common/budget.h"
#include "cli/common/progress.h"
#include "formats/import.h"
#include "formats/parting.h"
#include "model/features.h"

#include <stdlib.h>
#include <sys/stat.h>

#define NO_FILE SIZE_MAX

/* What a thread leaves of one rank for the taking. */
struct remainder {
    struct flp_catalog catalog;
    struct flp_skeleton skeleton;
    void *notes;
    size_t refused; /* the file that could not be read, or NO_FILE */
    bool is_sound, damaged;
};

struct slot {
    struct remainder *remainder; /* NULL before the work, after the taking, or for want of memory */
    struct flp_ranks alone;      /* its breakdown; the world of that is gone */
};

struct reading {
    struct flp_tasks tasks;
    struct cli_skeleton *out;
    struct cli_traces *traces;
    struct flp_folder found; /* all the files */
    struct flp_job_parts parts;
    const struct flp_joiner *joiner;
    struct slot *slots;            /* by part */
    struct flp_buffer *complaints; /* by file */
    void *notes;                   /* their sum */
    struct flp_stretch *stretches; /* by rank index, on the second reading; before that NULL */
    size_t refused;                /* the first file that could not be read, or NO_FILE */
    bool fits;                     /* reading the ranks together would have given the same */
    bool damaged;
};

/* A pipe could not be read again. */
static bool find_files(struct flp_folder *found, const char *path, const struct flp_importer *only)
{
    const size_t before = found->traces.count;
    struct stat file;
    if (cli_is_folder(path))
        return flp_list_folder(found, path, only, NULL) == FLP_OK && found->traces.count > before;
    if (strcmp(path, "-") == 0 || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    struct flp_found_trace *trace = flp_array_push(&found->traces);
    bool is_wanted;
    return trace && (trace->path = strdup(path)) && flp_identify_trace(trace, only, &is_wanted) &&
           is_wanted;
}

static bool plan(struct reading *self, const struct flp_importer *only)
{
    const struct cli_words *paths = &self->traces->paths;
    for (size_t i = 0; i < paths->count; i++)
        if (!find_files(&self->found, paths->at[i], only))
            return false;
    if (!flp_part_by_rank(&self->parts, self->found.traces.at, self->found.traces.count))
        return false;
    self->joiner = self->found.traces.at->importer->joiner;
    self->tasks.count = self->parts.count;
    self->slots = calloc(self->parts.count, sizeof *self->slots);
    self->complaints = calloc(self->found.traces.count, sizeof *self->complaints);
    self->notes = calloc(1, self->joiner->notes_size);
    return self->slots && self->complaints && self->notes;
}

static int read_file(struct reading *self, struct cli_files *files, size_t index)
{
    struct flp_input in;
    self->complaints[index].size = 0;
    cli_hold_complaints(&self->complaints[index]);
    int result = cli_open_trace(&in, self->found.traces.at[index].path);
    if (result == CLI_GO_ON)
        result = cli_files_take(files, &in);
    flp_input_close(&in);
    cli_hold_complaints(NULL);
    return result;
}

static bool read_rank(struct reading *self, const struct flp_job_part *part, struct remainder *left,
                      struct flp_job *job)
{
    const struct flp_apart apart = { part->rank, part->first_annex, left->notes };
    struct cli_files files = {
        .importer = self->found.traces.at->importer,
        .import = { .catalog = &left->catalog, .out = &job->consumer, .apart = &apart },
    };
    for (size_t i = 0; left->refused == NO_FILE && i < part->files.count; i++)
        if (read_file(self, &files, part->files.at[i]) != CLI_GO_ON)
            left->refused = part->files.at[i];
    left->damaged = files.damaged;
    const bool ok = left->refused == NO_FILE && flp_import_finish(&files.import, NULL) == FLP_OK;
    flp_import_free(&files.import);
    return ok && flp_job_finish(job, NULL) == FLP_OK;
}

static struct flp_stretch stretch_of(const struct reading *self, const struct flp_job_part *part)
{
    const uint32_t index =
        self->stretches ? flp_job_find_rank(&self->out->skeleton.job, part->rank) : FLP_NO_NODE;
    return index == FLP_NO_NODE ? (struct flp_stretch){ 0, FLP_TIME_LIMIT }
                                : self->stretches[index];
}

static void work(struct flp_tasks *tasks, size_t index)
{
    struct reading *self = (struct reading *)tasks;
    const struct flp_job_part *part = &self->parts.at[index];
    struct slot *slot = &self->slots[index];
    struct remainder *left = slot->remainder = calloc(1, sizeof *left);
    if (!left)
        return;
    struct flp_job job;
    struct flp_world world = { 0 };
    flp_job_init(&job, &left->catalog);
    flp_skeleton_init(&left->skeleton, &left->catalog);
    flp_ranks_free(&slot->alone);
    slot->alone = (struct flp_ranks){ 0 };
    left->refused = NO_FILE;
    left->notes = calloc(1, self->joiner->notes_size);
    left->is_sound = left->notes && flp_catalog_init(&left->catalog, NULL) == FLP_OK &&
                     read_rank(self, part, left, &job) &&
                     flp_world_make(&world, &job, NULL) == FLP_OK &&
                     flp_ranks_begin(&slot->alone, &world) &&
                     flp_ranks_break_down(&slot->alone, stretch_of(self, part)) &&
                     (self->stretches || flp_skeleton_draw(&left->skeleton, &world));
    slot->alone.world = NULL;
    flp_world_free(&world);
    flp_job_free(&job);
}

static void drop_notes(const struct flp_joiner *joiner, void *notes)
{
    if (notes)
        joiner->release(notes);
    free(notes);
}

static void drop_remainder(const struct reading *self, struct slot *slot)
{
    struct remainder *left = slot->remainder;
    if (!left)
        return;
    flp_skeleton_free(&left->skeleton);
    flp_catalog_free(&left->catalog);
    drop_notes(self->joiner, left->notes);
    free(left);
    slot->remainder = NULL;
}

/* Only flowprof's own keys bear on the result. False if ranks disagree on a group's members. */
static bool add_metadata(struct flp_catalog *catalog, const struct flp_pairs *more)
{
    for (const struct flp_pair *pair = more->at; pair != more->at + more->count; pair++) {
        const bool is_group = strncmp(pair->key, FLP_FEATURE_GROUP, strlen(FLP_FEATURE_GROUP)) == 0;
        const char *known = flp_catalog_metadata(catalog, pair->key);
        if ((is_group && known && strcmp(known, pair->value) != 0) ||
            (flp_is_feature(pair->key) && !flp_catalog_put(catalog, pair->key, pair->value)))
            return false;
    }
    return true;
}

static bool add_rank(struct reading *self, const struct remainder *left)
{
    int64_t shift_ns;
    self->damaged |= left->damaged;
    return self->joiner->add(self->notes, left->notes, &shift_ns) &&
           add_metadata(&self->traces->catalog, &left->catalog.metadata) &&
           flp_skeleton_add(&self->out->skeleton, &left->skeleton, shift_ns, NULL) == FLP_OK;
}

/* The files before one that is refused may still have something to say. */
static bool has_earlier_file(const struct reading *self, size_t first_part)
{
    for (size_t i = first_part; i < self->parts.count; i++)
        if (self->parts.at[i].files.at[0] < self->refused)
            return true;
    return false;
}

static bool take(struct flp_tasks *tasks, size_t index)
{
    struct reading *self = (struct reading *)tasks;
    const struct remainder *left = self->slots[index].remainder;
    self->refused = FLP_MIN(self->refused, left ? left->refused : NO_FILE);
    self->fits = self->fits && left && left->is_sound && (self->stretches || add_rank(self, left));
    drop_remainder(self, &self->slots[index]);
    return self->refused == NO_FILE ? self->fits : has_earlier_file(self, index + 1);
}

static bool read_ranks(struct reading *self)
{
    for (size_t i = 0; i < self->found.traces.count; i++)
        cli_progress_expect(self->found.traces.at[i].path);
    self->fits = true;
    cli_budget_keep_freed_memory();
    cli_progress_read(&self->tasks, cli_budget_threads());
    return self->fits;
}

static bool compare_ranks(struct reading *self, struct flp_stretch stretch)
{
    struct flp_ranks *ranks = &self->out->ranks;
    bool ok = flp_ranks_begin(ranks, &self->out->world);
    ranks->nodes = 0;
    for (size_t i = 0; ok && i < self->parts.count; i++)
        ok = flp_ranks_adopt(ranks, &self->slots[i].alone);
    return ok && flp_ranks_compare(ranks, stretch);
}

/* Where a window lies on a rank's clock shows only once all ranks have met. So the breakdowns of a
 * window take a second reading. */
static bool analyze(struct reading *self)
{
    struct cli_skeleton *out = self->out;
    const struct cli_reading asked = cli_traces_reading(self->traces);
    const struct flp_stretch stretch = { asked.from, asked.to };
    if (!read_ranks(self) || !self->joiner->conclude(self->notes, &self->traces->catalog) ||
        !flp_skeleton_finish(&out->skeleton, self->joiner->puts_longest_first) ||
        flp_world_make(&out->world, &out->skeleton.job, NULL) != FLP_OK)
        return false;
    if (cli_reading_is_whole(&asked))
        return compare_ranks(self, stretch);
    self->stretches = flp_stretch_by_rank(&out->world, stretch);
    return self->stretches && read_ranks(self) && compare_ranks(self, stretch);
}

static int forget(struct cli_traces *traces)
{
    struct flp_error err;
    flp_catalog_free(&traces->catalog);
    return cli_require(flp_catalog_init(&traces->catalog, &err), &err);
}

static int read_apart(struct reading *self)
{
    struct cli_traces *traces = self->traces;
    self->out->is_present = analyze(self);
    if (!self->out->is_present && self->refused == NO_FILE)
        return forget(traces);
    for (size_t i = 0; i < self->found.traces.count && i <= self->refused; i++)
        if (!cli_voice_complaints(&self->complaints[i]))
            return CLI_FAILED;
    const struct cli_reading asked = cli_traces_reading(traces);
    traces->catalog.format = self->found.traces.at->importer->name;
    traces->view.windowed = !cli_reading_is_whole(&asked);
    traces->view.damaged = self->damaged;
    return self->out->is_present ? cli_traces_make_view(traces) : CLI_FAILED;
}

static void free_reading(struct reading *self)
{
    for (size_t i = 0; self->slots && i < self->parts.count; i++) {
        drop_remainder(self, &self->slots[i]);
        flp_ranks_free(&self->slots[i].alone);
    }
    for (size_t i = 0; self->complaints && i < self->found.traces.count; i++)
        flp_buffer_free(&self->complaints[i]);
    drop_notes(self->joiner, self->notes);
    free(self->slots);
    free(self->complaints);
    free(self->stretches);
    flp_job_parts_free(&self->parts);
    flp_folder_free(&self->found);
}

int cli_skeleton_read(struct cli_skeleton *out, struct cli_traces *traces)
{
    struct reading reading = {
        .tasks = { work, take, 0 }, .out = out, .traces = traces, .refused = NO_FILE
    };
    const struct flp_importer *only;
    *out = (struct cli_skeleton){ 0 };
    flp_skeleton_init(&out->skeleton, &traces->catalog);
    int result = cli_find_importer(traces->format, &only);
    if (result == CLI_GO_ON && !cli_selection_is_set(&traces->selection) && plan(&reading, only))
        result = read_apart(&reading);
    free_reading(&reading);
    return result;
}

void cli_skeleton_free(struct cli_skeleton *skeleton)
{
    flp_ranks_free(&skeleton->ranks);
    flp_world_free(&skeleton->world);
    flp_skeleton_free(&skeleton->skeleton);
}
