#include "cli/input/selection.h"

#include "base/units.h"

int cli_selection_check(const struct cli_selection *selection)
{
    for (size_t i = 0; i < selection->where.count; i++) {
        const char *term = selection->where.at[i];
        if (*term == '=' || !strchr(term, '='))
            return cli_fail("--where needs KEY=VALUE, not `%s`", term);
    }
    return CLI_GO_ON;
}

static bool has_pair(const struct flp_pairs *pairs, const char *term)
{
    const size_t length = strcspn(term, "=");
    for (size_t i = 0; i < pairs->count; i++)
        if (strlen(pairs->at[i].key) == length && strncmp(pairs->at[i].key, term, length) == 0)
            return strcmp(pairs->at[i].value, term + length + 1) == 0;
    return false;
}

/* Whether any of the terms with this one's key holds. */
static bool meets(const struct flp_pairs *pairs, const struct cli_words *terms, const char *term)
{
    for (size_t i = 0; i < terms->count; i++)
        if (strncmp(terms->at[i], term, strcspn(term, "=") + 1) == 0 &&
            has_pair(pairs, terms->at[i]))
            return true;
    return false;
}

bool cli_selects(const struct cli_selection *selection, const struct flp_run *run, size_t place)
{
    for (size_t i = 0; i < selection->where.count; i++)
        if (!meets(&run->metadata, &selection->where, selection->where.at[i]))
            return false;
    if (!selection->run)
        return true;
    const int64_t number = flp_parse_count(selection->run);
    return number > 0 ? (uint64_t)number == place : strcmp(selection->run, run->name) == 0;
}

int cli_selection_fail(const struct cli_selection *selection, const char *what, size_t count)
{
    if (count == 0)
        return cli_fail("%s holds no run that can be read", what);
    const struct cli_words *where = &selection->where;
    return cli_fail(
        "no run in %s matches `%s%s%s`; `flowprof info` lists the runs with their metadata", what,
        selection->run ? "--run " : "--where ",
        selection->run ? selection->run
        : where->count ? where->at[0]
                       : "",
        where->count + (selection->run != NULL) > 1 ? " ..." : "");
}
