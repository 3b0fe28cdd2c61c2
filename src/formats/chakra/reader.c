/* The importer: tells the forms of a file apart. */
#include "base/pattern.h"
#include "formats/chakra/binary.h"
#include "formats/chakra/chakra.h"
#include "formats/chakra/groups.h"
#include "formats/chakra/json_file.h"
#include "formats/chakra/notes.h"
#include "formats/chakra/ranks.h"
#include "formats/chakra/teller.h"

#include <dirent.h>
#include <libgen.h>
#include <stdlib.h>

#define FILE_NAMES "*.e[tg]?(.gz|.zst)"

static bool lies_beside_a_trace(struct flp_input *in)
{
    char *copy = strdup(in->path);
    DIR *folder = copy ? opendir(dirname(copy)) : NULL;
    if (!folder && errno == ENOMEM)
        flp_input_starve(in);
    const struct dirent *entry = NULL;
    while (folder && (entry = readdir(folder)) && !flp_pattern_fits(FILE_NAMES, entry->d_name))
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
           (flp_et_is_groups_file(in) && lies_beside_a_trace(in));
}

static struct flp_place place(struct flp_input *in)
{
    if (flp_et_json_form(in) == ET_JSON_DOCUMENT)
        return (struct flp_place){ 0 };
    return flp_et_is_groups_file(in) ? flp_et_place_groups(in->path) : flp_et_place_rank(in->path);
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

static enum flp_status require_graphs(const struct et_run *run, struct flp_error *err)
{
    if (run->graphs.count == 0 && run->groups_path)
        return flp_fail(err, FLP_ERR_FORMAT,
                        "%.256s: it holds only groups of ranks; name their .et files too",
                        run->groups_path);
    return run->graphs.count ? FLP_OK
                             : flp_fail(err, FLP_ERR_FORMAT, "no Chakra trace could be read");
}

static enum flp_status deliver(struct flp_import *import, struct flp_error *err)
{
    struct et_run *run = import->state;
    enum flp_status status = import->apart ? FLP_OK : require_graphs(run, err);
    if (status == FLP_OK)
        status = flp_et_assign_ranks(run, err);
    if (status != FLP_OK)
        return status;
    struct et_turn *order = flp_et_schedule(run);
    if (!order)
        return flp_fail_memory(err);
    if (!import->apart)
        status = flp_et_note_run(run, err);
    if (status == FLP_OK)
        status = flp_et_tell(run, order, import->out, err);
    if (import->apart)
        flp_et_leave_notes(run, import->apart);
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
    .place = place,
    .read = read_file,
    .deliver = deliver,
    .free_state = free_state,
    .joiner = &flp_et_joiner,
};
