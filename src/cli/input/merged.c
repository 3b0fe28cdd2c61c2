#include "cli/input/merged.h"

static int visit_next(struct cli_merged_visitor *visitor, struct flp_merged_reader *reader,
                      size_t seen_before, struct flp_run *run)
{
    struct flp_error err;
    const enum flp_status status = flp_merged_next(reader, run, &err);
    if (status != FLP_OK)
        cli_warn("%s", err.message);
    visitor->damaged |= status == FLP_ERR_DAMAGED;
    if (status != FLP_OK || !run->name)
        return status == FLP_OK || status == FLP_ERR_DAMAGED ? CLI_GO_ON : CLI_FAILED;
    if (!flp_run_inherit(run, reader->in->path, &reader->metadata))
        return cli_fail_memory();
    visitor->seen = seen_before + reader->place;
    return !visitor->selection || cli_selects(visitor->selection, run, visitor->seen)
               ? visitor->visit(visitor, reader, run)
               : CLI_GO_ON;
}

int cli_merged_visit(struct cli_merged_visitor *visitor, struct flp_input *in)
{
    const size_t seen_before = visitor->seen;
    struct flp_merged_reader reader;
    struct flp_error err;
    int result = cli_require(flp_merged_open(&reader, in, &err), &err);
    for (bool more = true; more && result == CLI_GO_ON;) {
        struct flp_run run = { 0 };
        result = visit_next(visitor, &reader, seen_before, &run);
        more = run.name != NULL;
        flp_run_free(&run);
    }
    flp_merged_free(&reader);
    return result;
}

int cli_fail_for_mixing(const char *path)
{
    return cli_fail("%s: a merged file cannot be read as part of a run; name it alone, or join the "
                    "files with `flowprof merge`",
                    path);
}
