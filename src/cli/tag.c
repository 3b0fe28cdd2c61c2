/* `flowprof tag`: sets, replaces and removes metadata. */
#include "cli/tag.h"

#include "cli/common/guess.h"
#include "cli/common/output.h"
#include "cli/common/pairs.h"
#include "formats/llvm/llvm.h"
#include "formats/recompress.h"
#include "formats/registry.h"
#include "model/features.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct tagging {
    const char *path;
    int fd; /* holds the lock */
    struct stat file;
    const struct flp_carrier *carrier;
    bool is_llvm_profile;
    struct flp_provenance provenance;
};

/* Taggers take turns, or one would undo another. Whoever waited finds a new file under the name.
 * A file system without locks is no reason to refuse. */
static enum flp_status lock_file(struct tagging *tagging, struct flp_error *err)
{
    for (;;) {
        struct stat named;
        tagging->fd = open(tagging->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        if (tagging->fd < 0 || fstat(tagging->fd, &tagging->file) != 0)
            return flp_fail_errno(err, "%.256s: cannot open", tagging->path);
        if (!S_ISREG(tagging->file.st_mode))
            return flp_fail(err, FLP_ERR_ARGUMENT, "%.256s: only a regular file can be tagged",
                            tagging->path);
        if (flock(tagging->fd, LOCK_EX) != 0 || stat(tagging->path, &named) != 0 ||
            named.st_ino == tagging->file.st_ino)
            return FLP_OK;
        close(tagging->fd);
    }
}

static enum flp_status read_from_start(const struct tagging *tagging, struct flp_input *in,
                                       struct flp_error *err)
{
    const int fd = lseek(tagging->fd, 0, SEEK_SET) == 0 ? dup(tagging->fd) : -1;
    return flp_input_adopt(in, fd, tagging->path, err);
}

static enum flp_status refuse(struct flp_input *in, struct flp_error *err)
{
    const struct flp_importer *importer = flp_importer_for(in);
    if (flp_input_is_starved(in))
        return flp_fail_memory(err);
    if (!importer)
        return flp_fail(err, FLP_ERR_FORMAT, "%.256s: not a trace or a profile in any known format",
                        in->path);
    return flp_fail(err, FLP_ERR_UNSUPPORTED,
                    "%.256s: %s files cannot be tagged; `flowprof convert FILE -o run.flowprof` "
                    "makes one that can",
                    in->path, importer->name);
}

static enum flp_status describe(struct tagging *tagging, struct flp_error *err)
{
    struct flp_input in;
    enum flp_status status = read_from_start(tagging, &in, err);
    if (status == FLP_OK) {
        tagging->carrier = flp_carrier_for(&in);
        tagging->is_llvm_profile = tagging->carrier == flp_llvm_carrier_for(&in);
        status = tagging->carrier ? tagging->carrier->describe(&in, &tagging->provenance, err)
                                  : refuse(&in, err);
    }
    flp_input_close(&in);
    return status;
}

static enum flp_status relabel(const struct tagging *tagging, struct flp_input *in, FILE *out,
                               struct flp_error *err)
{
    FILE *stream = in->decompressor ? flp_recompress(in->decompressor, out) : out;
    if (!stream)
        return flp_fail_memory(err);
    const enum flp_status status = tagging->carrier->relabel(in, &tagging->provenance, stream, err);
    const bool failed = stream != out && (ferror(stream) | fclose(stream));
    if (status == FLP_OK && in->broken)
        return flp_fail_at(err, FLP_ERR_DAMAGED, in->path, in->offset,
                           "the compression is damaged or cut short here");
    return status == FLP_OK && failed ? flp_fail_memory(err) : status;
}

static enum flp_status rewrite(const struct tagging *tagging, struct flp_error *err)
{
    struct flp_input in;
    struct cli_output output = { 0 };
    enum flp_status status = read_from_start(tagging, &in, err);
    if (status == FLP_OK)
        status = cli_output_open(&output, tagging->path, err);
    if (status == FLP_OK) {
        /* Where that is not allowed, the file becomes the tagger's. */
        (void)!fchown(fileno(output.stream), tagging->file.st_uid, tagging->file.st_gid);
        status = relabel(tagging, &in, output.stream, err);
    }
    if (status == FLP_OK)
        status = cli_output_commit(&output, err);
    cli_output_discard(&output);
    flp_input_close(&in);
    return status;
}

static void warn_of_absence(const struct tagging *tagging, const char *key)
{
    const struct flp_pairs *metadata = &tagging->provenance.metadata;
    struct cli_guess guess = { .typed = key };
    for (size_t i = 0; i < metadata->count; i++)
        cli_guess_offer(&guess, metadata->at[i].key);
    cli_warn("%s has no key `%s` to remove%s", tagging->path, key, cli_guess_text(&guess, "", ""));
}

static bool is_in_a_run(const struct flp_provenance *provenance, const char *key)
{
    for (size_t i = 0; i < provenance->runs.count; i++)
        if (flp_pairs_get(&provenance->runs.at[i].metadata, key))
            return true;
    return false;
}

/* Whoever removes a secret must not be left to believe that it is gone. */
static enum flp_status remove_key(struct tagging *tagging, const char *key, struct flp_error *err)
{
    struct flp_pairs *metadata = &tagging->provenance.metadata;
    const bool was_there = flp_pairs_remove(metadata, key);
    if (was_there && tagging->is_llvm_profile && flp_llvm_is_derived(key))
        return flp_fail(err, FLP_ERR_ARGUMENT,
                        "%.256s: %s is worked out from the profile, and cannot be removed",
                        tagging->path, key);
    const bool stays = is_in_a_run(&tagging->provenance, key);
    if (stays && !was_there)
        return flp_fail(
            err, FLP_ERR_UNSUPPORTED,
            "%.256s: `%.100s` belongs to its runs, which keep their metadata; remove it "
            "from the inputs, and merge those again",
            tagging->path, key);
    if (stays)
        cli_warn("the runs in %s keep their own `%s`", tagging->path, key);
    if (!was_there)
        warn_of_absence(tagging, key);
    return FLP_OK;
}

int cli_tag_file(const char *path, const struct flp_pairs *pairs, const struct cli_words *removed)
{
    struct tagging tagging = { .path = path };
    struct flp_error err;
    enum flp_status status = lock_file(&tagging, &err);
    if (status == FLP_OK)
        status = describe(&tagging, &err);
    for (size_t i = 0; status == FLP_OK && removed && i < removed->count; i++)
        status = remove_key(&tagging, removed->at[i], &err);
    if (status == FLP_OK)
        status = flp_pairs_put_all(&tagging.provenance.metadata, pairs) ? rewrite(&tagging, &err)
                                                                        : flp_fail_memory(&err);
    flp_provenance_free(&tagging.provenance);
    if (tagging.fd >= 0)
        close(tagging.fd);
    if (status == FLP_ERR_DAMAGED)
        return cli_fail("%s. It was left as it is: only a whole file can be tagged", err.message);
    return status == FLP_OK ? CLI_DONE : cli_fail("%s", err.message);
}

static int check_request(const struct cli_words *operands, const struct flp_pairs *pairs,
                         const struct cli_words *removed)
{
    if (operands->count == 0 || pairs->count + removed->count == 0)
        return cli_fail(
            "tag needs a file and a change, as in `flowprof tag run.flowprof site=lab`");
    if (strcmp(operands->at[0], "-") == 0)
        return cli_fail("tag changes a file, so it cannot take standard input");
    for (size_t i = 0; i < removed->count; i++)
        if (flp_is_feature(removed->at[i]))
            return cli_fail("--remove `%s`: keys that begin so are flowprof's own", removed->at[i]);
    return CLI_GO_ON;
}

static int run(const struct cli_command *self, char **argv)
{
    struct cli_words operands = { 0 }, flagged = { 0 }, removed = { 0 };
    struct flp_pairs pairs = { 0 };
    const struct cli_option options[] = {
        { "remove", 0, CLI_WORDS, &removed, "KEY", "take this key out; may repeat" },
        { "metadata", 0, CLI_PAIRS, &flagged, "K=V", "the same as K=V alone" },
        { 0 },
    };
    int result = cli_parse(&(struct cli_syntax){ self, options, NULL, false }, argv, &operands);
    if (result == CLI_GO_ON)
        result = cli_pairs_parse(&pairs, &flagged, "--metadata");
    if (result == CLI_GO_ON && operands.count)
        result = cli_pairs_parse(
            &pairs, &(struct cli_words){ .at = operands.at + 1, .count = operands.count - 1 },
            "tag");
    if (result == CLI_GO_ON)
        result = check_request(&operands, &pairs, &removed);
    if (result == CLI_GO_ON)
        result = cli_tag_file(operands.at[0], &pairs, &removed);
    flp_pairs_free(&pairs);
    free(operands.at);
    free(flagged.at);
    free(removed.at);
    return result;
}

const struct cli_command cli_tag = {
    .name = "tag",
    .arguments = "FILE [KEY=VALUE]... [--remove KEY]...",
    .purpose = "Set, replace or remove a file's metadata",
    .run = run,
};
