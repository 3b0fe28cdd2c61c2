/* `flowprof merge`: separate runs in one file, with their weights and where each came from. */
#include "cli/merge/merge.h"

#include "cli/common/budget.h"
#include "cli/common/pairs.h"

#include <ctype.h>
#include <stdlib.h>

#define NO_VALUE "@none" /* no value is spelt so, as its @ would be escaped */

static void put_escaped(struct flp_buffer *out, const char *value)
{
    for (const unsigned char *at = (const unsigned char *)value; *at; at++) {
        char spelling[4] = { (char)*at };
        if (*at < 0x80 && !isalnum(*at) && !strchr("._+-", *at))
            snprintf(spelling, sizeof spelling, "%%%02X", *at);
        flp_put_bytes(out, flp_bytes_of(spelling));
    }
}

char *cli_merge_group_path(const char *output, const char *value)
{
    const char *slash = strrchr(output, '/'), *name = slash ? slash + 1 : output;
    const char *dot = strrchr(name, '.'), *suffix = dot && dot != name ? dot : name + strlen(name);
    struct flp_buffer path = { 0 };
    if (!flp_buffer_grow(&path, strlen(output) + sizeof "." NO_VALUE))
        return NULL;
    flp_put_bytes(&path, (struct flp_bytes){ (const uint8_t *)output, (size_t)(suffix - output) });
    flp_put_bytes(&path, flp_bytes_of(value ? "." : "." NO_VALUE));
    put_escaped(&path, value ? value : "");
    flp_put_bytes(&path, (struct flp_bytes){ (const uint8_t *)suffix, strlen(suffix) + 1 });
    if (path.failed)
        flp_buffer_free(&path);
    return (char *)path.data;
}

static int add_input(struct cli_merge *request, const char *path, uint64_t weight)
{
    return cli_require_memory(flp_array_add(&request->inputs, (struct cli_input){ path, weight }));
}

static int add_weighted_input(struct cli_merge *request, const char *word)
{
    const char *comma = strchr(word, ',');
    if (!comma || !comma[1])
        return cli_fail("--weighted-input needs WEIGHT,FILE, as in 3,run.flowprof, not `%s`", word);
    char *end;
    errno = 0;
    const uint64_t weight = strtoull(word, &end, 10);
    if (!isdigit((unsigned char)*word) || end != comma || errno || weight == 0)
        return cli_fail("--weighted-input `%s`: a weight is a whole number above zero; for a "
                        "fraction, raise the other weights",
                        word);
    return add_input(request, comma + 1, weight);
}

static int add_inputs(struct cli_merge *request, const struct cli_words *weighted,
                      const struct cli_words *plain)
{
    int result = CLI_GO_ON;
    for (size_t i = 0; result == CLI_GO_ON && i < weighted->count; i++)
        result = add_weighted_input(request, weighted->at[i]);
    for (size_t i = 0; result == CLI_GO_ON && i < plain->count; i++)
        result = add_input(request, plain->at[i], 1);
    return result;
}

/* A folder may hold traces and profiles, and then the output's name tells which are meant. */
static bool is_for_llvm(const struct cli_merge *request)
{
    for (size_t i = 0; i < request->inputs.count; i++)
        if (cli_is_llvm_profile(request->inputs.at[i].path))
            return true;
    return request->tool || cli_is_llvm_profile(request->output);
}

static int merge(const struct cli_merge *request)
{
    const char *output = request->output;
    if (request->inputs.count == 0)
        return cli_fail(
            "merge needs files, as in `flowprof merge a.flowprof b.flowprof -o both.flowprof`");
    if (request->only_lists)
        return cli_merge_list(request);
    if (!output || !*output)
        return cli_fail("merge needs -o FILE, or `-o -` for standard output");
    if (cli_is_folder(output) || output[strlen(output) - 1] == '/')
        return cli_fail("%s is a folder; give -o a file's name", output);
    if (request->group_by && strcmp(output, "-") == 0)
        return cli_fail("--group-by writes a file for each value, so -o needs a name");
    const int result = cli_selection_check(&request->selection);
    if (result != CLI_GO_ON)
        return result;
    if (request->run_name && is_for_llvm(request))
        return cli_fail("--run-name is for traces, and these are LLVM profiles");
    return is_for_llvm(request) ? cli_merge_llvm(request) : cli_merge_traces(request);
}

static int run(const struct cli_command *self, char **argv)
{
    struct cli_merge request = { 0 };
    struct cli_words plain = { 0 }, weighted = { 0 }, metadata = { 0 };
    const struct cli_option options[] = {
        { "output", 'o', CLI_TEXT, &request.output, "FILE",
          "write here; it may be one of the inputs" },
        { "weighted-input", 0, CLI_WORDS, &weighted, "W,FILE",
          "count this input W times; may repeat" },
        { "metadata", 0, CLI_PAIRS, &metadata, "KEY=VALUE",
          "store this with the output; may repeat" },
        { "summary-only", 0, CLI_SWITCH, &request.summary_only, NULL,
          "keep only what `summary`, `why` and `diff` need" },
        { "where", 0, CLI_WORDS, &request.selection.where, "KEY=VALUE",
          "take only the runs with this metadata; may repeat" },
        { "group-by", 0, CLI_TEXT, &request.group_by, "KEY",
          "write a file for each value of this key" },
        { "run-name", 0, CLI_TEXT, &request.run_name, "NAME",
          "take the files as parts of one run, and call it this" },
        { "list", 0, CLI_SWITCH, &request.only_lists, NULL,
          "only print which files make up each run, as JSON" },
        cli_format_option(&request.format),
        { "tool", 0, CLI_TEXT, &request.tool, "PROGRAM",
          "the llvm-profdata that merges LLVM profiles" },
        CLI_BUDGET_OPTIONS,
        { 0 },
    };
    int result = cli_parse(&(struct cli_syntax){ self, options, NULL, false }, argv, &plain);
    if (result == CLI_GO_ON && request.run_name &&
        (!*request.run_name || weighted.count || request.only_lists))
        result = cli_fail("--run-name needs a name, and no --weighted-input or --list");
    if (result == CLI_GO_ON)
        result = add_inputs(&request, &weighted, &plain);
    if (result == CLI_GO_ON)
        result = cli_pairs_parse(&request.metadata, &metadata, "--metadata");
    if (result == CLI_GO_ON)
        result = merge(&request);
    free(plain.at);
    free(weighted.at);
    free(metadata.at);
    free(request.inputs.at);
    free(request.selection.where.at);
    flp_pairs_free(&request.metadata);
    return result;
}

const struct cli_command cli_merge = {
    .name = "merge",
    .arguments = "[OPTION]... FILE... -o FILE",
    .purpose = "Combine separate runs, or LLVM profiles, and keep where each came from",
    .run = run,
};
