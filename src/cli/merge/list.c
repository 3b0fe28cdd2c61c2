/* `flowprof merge --list`: which files make up each run, so that others can share out the work. */
#include "base/json_writer.h"
#include "cli/merge/merge.h"

static void write_run(struct flp_json *json, const struct flp_file_group *group)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "name", group->name);
    flp_json_open(json, "files", '[');
    for (size_t i = 0; i < group->paths.count; i++)
        flp_json_text(json, NULL, group->paths.at[i]);
    flp_json_close(json, ']');
    flp_json_close(json, '}');
}

static int write_groups(const struct flp_file_groups *groups)
{
    const struct flp_page page = flp_page_for(stdout);
    struct flp_json json = { .out = stdout };
    flp_json_open(&json, NULL, '{');
    flp_json_open(&json, "runs", '[');
    for (size_t i = 0; i < groups->count; i++)
        write_run(&json, &groups->at[i]);
    flp_json_close(&json, ']');
    flp_json_close(&json, '}');
    return cli_finish_page(&page, CLI_DONE);
}

/* A folder without traces is no fault here, as the list says so. */
static int add_input(struct flp_file_groups *groups, const char *path,
                     const struct flp_importer *only)
{
    struct flp_error err;
    if (!cli_is_folder(path))
        return cli_group_file(groups, path);
    return cli_require(flp_group_folder(groups, path, only, &err), &err);
}

int cli_merge_list(const struct cli_merge *request)
{
    if (request->output || request->group_by || cli_selection_is_set(&request->selection))
        return cli_fail("--list reads no metadata and writes no file, so it takes no -o, "
                        "--group-by or --where");
    const struct flp_importer *only;
    struct flp_file_groups groups = { 0 };
    int result = cli_find_importer(request->format, &only);
    for (size_t i = 0; result == CLI_GO_ON && i < request->inputs.count; i++)
        result = add_input(&groups, request->inputs.at[i].path, only);
    if (result == CLI_GO_ON)
        result = write_groups(&groups);
    flp_file_groups_free(&groups);
    return result;
}
