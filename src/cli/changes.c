#include "cli/changes.h"

#include "cli/common/guess.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#define MAX_NAME 1024

enum subject { NOBODY, STAGE, STREAM, SOURCE };

static const struct flag {
    const char *name, *form, *help;
    enum subject subject;
    bool is_whole;
    double least, most; /* both 0 if it takes no value */
} flags[CLI_CHANGE_FLAGS] = {
    [FLP_CHANGE_SPEEDUP] = { "speedup", "STAGE=FACTOR", "make a stage faster, or below 1 slower",
                             STAGE, false, FLP_MIN_SPEEDUP, FLP_MAX_SPEEDUP },
    [FLP_CHANGE_CAPACITY] = { "capacity", "STREAM=N", "let a queue hold N items", STREAM, true, 1,
                              1e9 },
    [FLP_CHANGE_WORKERS] = { "workers", "STAGE=N", "run a stage on N threads", STAGE, true, 1,
                             FLP_MAX_COPIES },
    [FLP_CHANGE_RATE] = { "rate", "SOURCE=FPS", "give a source another rate", SOURCE, false, 1e-3,
                          1e9 },
    [FLP_CHANGE_COPIES] = { "copies", "SOURCE=N",
                            "have N of a source, and of all that serves it alone", SOURCE, true, 1,
                            FLP_MAX_COPIES },
    [FLP_CHANGE_SHARE] = { "share", "STAGE", "let those copies share this stage and what follows",
                           STAGE, false, 0, 0 },
    [FLP_CHANGE_CORES] = { "cores", "N", "run on N cores", NOBODY, true, 1, FLP_MAX_CORES },
};

static const char *const subject_names[] = { "", "stage", "stream", "source" };

struct request {
    enum flp_change_kind kind;
    char name[MAX_NAME];
    double value;
};

void cli_changes_describe(struct cli_changes *changes,
                          struct cli_option options[CLI_CHANGE_FLAGS + 1])
{
    for (size_t i = 0; i < CLI_CHANGE_FLAGS; i++)
        options[i] =
            (struct cli_option){ flags[i].name, 0, CLI_WORDS, &changes->words[i], flags[i].form,
                                 flags[i].help };
    options[CLI_CHANGE_FLAGS] = (struct cli_option){ 0 };
}

/* "2x" and "30fps" are what people write, and "30000/1001" is what caps say. */
static double parse_number(const char *text)
{
    char *end;
    double value = strtod(text, &end);
    if (end != text && *end == '/')
        value /= strtod(end + 1, &end);
    return end != text && (!*end || strcmp(end, "x") == 0 || strcmp(end, "fps") == 0) ? value
                                                                                      : (double)NAN;
}

static int parse(enum flp_change_kind kind, const char *word, struct request *request)
{
    const struct flag *flag = &flags[kind];
    const char *value = flag->subject == NOBODY ? word
                        : flag->most > 0        ? strrchr(word, '=')
                                                : word + strlen(word);
    if (!value || (value == word && flag->subject != NOBODY) || value - word >= MAX_NAME)
        return cli_fail("--%s needs %s, not `%s`", flag->name, flag->form, word);
    request->kind = kind;
    snprintf(request->name, sizeof request->name, "%.*s", (int)(value - word), word);
    request->value = flag->most > 0 ? parse_number(value + (value != word)) : 0;
    if (!(request->value >= flag->least && request->value <= flag->most) ||
        (flag->is_whole && request->value != floor(request->value)))
        return cli_fail("--%s %s needs a positive %snumber from %g to %.0f, not `%s`", flag->name,
                        flag->form, flag->is_whole ? "whole " : "", flag->least, flag->most,
                        value + (value != word));
    return CLI_GO_ON;
}

int cli_changes_check(const struct cli_changes *changes)
{
    int result = CLI_GO_ON;
    struct request request;
    for (size_t kind = 0; kind < CLI_CHANGE_FLAGS; kind++)
        for (size_t i = 0; result == CLI_GO_ON && i < changes->words[kind].count; i++)
            result = parse((enum flp_change_kind)kind, changes->words[kind].at[i], &request);
    if (result == CLI_GO_ON && changes->words[FLP_CHANGE_SHARE].count &&
        !changes->words[FLP_CHANGE_COPIES].count)
        return cli_fail("--share needs --copies SOURCE=N");
    return result;
}

static int add(struct cli_changes *changes, enum flp_change_kind kind, uint32_t subject,
               double value)
{
    return cli_require_memory(
        flp_array_add(&changes->list, (struct flp_change){ kind, subject, value }));
}

static bool is_subject(const struct flp_catalog *catalog, uint32_t id, enum subject subject)
{
    return catalog->names.at[id].kind == (subject == STREAM ? FLP_NAME_STREAM : FLP_NAME_STAGE) &&
           (subject != SOURCE || flp_catalog_is_source(catalog, id));
}

/* A name that is no stage's own may be a pattern, as in `*gemm*`. */
static int add_named(struct cli_changes *changes, const struct request *request,
                     const struct flp_catalog *catalog)
{
    const enum subject subject = flags[request->kind].subject;
    const size_t before = changes->list.count;
    struct cli_guess guess = { .typed = request->name };
    int result = CLI_GO_ON;
    for (int as_pattern = 0; as_pattern < 2 && changes->list.count == before; as_pattern++)
        for (uint32_t id = 1; result == CLI_GO_ON && id < catalog->names.count; id++) {
            const struct flp_name *name = &catalog->names.at[id];
            if (!is_subject(catalog, id, subject))
                continue;
            if (as_pattern ? fnmatch(request->name, name->name, 0) == 0
                           : flp_name_answers_to(name, request->name))
                result = add(changes, request->kind, id, request->value);
            else if (as_pattern)
                cli_guess_offer(&guess, name->name);
        }
    if (result != CLI_GO_ON || changes->list.count > before)
        return result;
    return cli_fail(
        "no %s is called `%s`%s", subject_names[subject], request->name,
        cli_guess_text(&guess, "",
                       subject == STREAM ? "" : "; `flowprof summary --all` lists them"));
}

static int add_for_job(struct cli_changes *changes, const struct request *request,
                       const struct cli_job *job)
{
    static const char rank_prefix[] = "@rank:";
    if (request->kind != FLP_CHANGE_SPEEDUP)
        return cli_fail("--%s is for pipelines; an execution trace takes only --speedup",
                        flags[request->kind].name);
    if (request->name[0] != '@')
        return add_named(changes, request, job->job.catalog);
    for (uint32_t i = 0; i < FLP_WORK_CLASSES; i++)
        if (strcmp(request->name, flp_work_class_name(i)) == 0)
            return add(changes, FLP_CHANGE_CLASS, i, request->value);
    if (strncmp(request->name, rank_prefix, strlen(rank_prefix)) != 0)
        return cli_fail("`%s` is none of @host, @kernels, @memory, @network and @rank:N",
                        request->name);
    uint32_t rank;
    const int result = cli_job_find_rank(job, request->name + strlen(rank_prefix), &rank);
    return result == CLI_GO_ON ? add(changes, FLP_CHANGE_RANK, rank, request->value) : result;
}

static int resolve(struct cli_changes *changes, const struct request *request,
                   const struct cli_traces *traces, const struct cli_job *job)
{
    if (job->is_present)
        return add_for_job(changes, request, job);
    return flags[request->kind].subject == NOBODY ? add(changes, request->kind, 0, request->value)
                                                  : add_named(changes, request, &traces->catalog);
}

int cli_changes_resolve(struct cli_changes *changes, const struct cli_traces *traces,
                        const struct cli_job *job)
{
    int result = CLI_GO_ON;
    struct request request;
    for (size_t kind = 0; kind < CLI_CHANGE_FLAGS; kind++)
        for (size_t i = 0; result == CLI_GO_ON && i < changes->words[kind].count; i++) {
            result = parse((enum flp_change_kind)kind, changes->words[kind].at[i], &request);
            if (result == CLI_GO_ON)
                result = resolve(changes, &request, traces, job);
        }
    return result;
}

void cli_changes_free(struct cli_changes *changes)
{
    for (size_t kind = 0; kind < CLI_CHANGE_FLAGS; kind++)
        free(changes->words[kind].at);
    free(changes->list.at);
}
