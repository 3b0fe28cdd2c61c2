#include "cli/session/llvm.h"

#include "base/text.h"
#include "base/units.h"
#include "cli/tag.h"
#include "model/features.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#define VARIABLE "LLVM_PROFILE_FILE"

/* So that it holds wherever the command goes. NULL on failure, with errno set. */
static char *make_absolute(const char *path)
{
    if (path[0] == '/')
        return strdup(path);
    char *folder = getcwd(NULL, 0), *absolute = NULL;
    if (folder && asprintf(&absolute, "%s/%s", folder, path) < 0)
        absolute = NULL;
    free(folder);
    return absolute;
}

static int check_specifiers(const char *path)
{
    for (const char *at = strchr(path, '%'); at; at = strchr(at + 1, '%')) {
        if (at[1 + strspn(at + 1, "0123456789")] == 'm')
            return cli_fail("--llvm-profile: with %%m each run is merged into the same file, which "
                            "a tag would ruin; use %%p, and `flowprof merge` afterwards");
        if (at[1] != 'p' && at[1] != 'h')
            return cli_fail("--llvm-profile: `%s` may hold %%p and %%h, but no other %%", path);
    }
    return CLI_GO_ON;
}

/* NULL for want of memory. */
static char *pattern_of(const char *path)
{
    struct flp_buffer pattern = { 0 };
    for (const char *at = path; *at; at++) {
        if (*at == '%') {
            flp_put_bytes(&pattern, flp_bytes_of(*++at == 'p' ? "[0-9]*" : "*"));
            continue;
        }
        if (strchr("*?[\\", *at))
            flp_put_bytes(&pattern, flp_bytes_of("\\"));
        flp_put_bytes(&pattern, (struct flp_bytes){ (const uint8_t *)at, 1 });
    }
    char *text = pattern.failed ? NULL : flp_text_copy(flp_buffer_bytes(&pattern));
    flp_buffer_free(&pattern);
    return text;
}

/* This and the next fail only for want of memory. */
static bool find_files(const char *pattern, glob_t *out)
{
    *out = (glob_t){ 0 };
    return glob(pattern, 0, NULL, out) != GLOB_NOSPACE;
}

static bool note_earlier_files(struct cli_llvm_recording *recording)
{
    glob_t found;
    bool ok = find_files(recording->pattern, &found) &&
              flp_array_reserve(&recording->earlier, found.gl_pathc);
    for (size_t i = 0; ok && i < found.gl_pathc; i++)
        if (stat(found.gl_pathv[i], &recording->earlier.at[recording->earlier.count]) == 0)
            recording->earlier.count++;
    globfree(&found);
    return ok;
}

int cli_llvm_recording_prepare(struct cli_llvm_recording *recording, struct cli_session *session)
{
    if (!recording->path)
        return CLI_GO_ON;
    if (session->pid)
        return cli_fail("--llvm-profile needs a command, as a running process has chosen its file; "
                        "use `flowprof tag` on that once the process has ended");
    char *path = make_absolute(recording->path);
    int result = path ? check_specifiers(path) : cli_fail("%s: %m", recording->path);
    if (result == CLI_GO_ON && !((recording->pattern = pattern_of(path)) &&
                                 note_earlier_files(recording) && setenv(VARIABLE, path, 1) == 0))
        result = cli_fail_memory();
    free(path);
    session->needs_no_events = true;
    return result;
}

static bool was_written(const struct cli_llvm_recording *recording, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    for (size_t i = 0; i < recording->earlier.count; i++) {
        const struct stat *earlier = &recording->earlier.at[i];
        if (earlier->st_dev == file.st_dev && earlier->st_ino == file.st_ino)
            return earlier->st_mtim.tv_sec != file.st_mtim.tv_sec ||
                   earlier->st_mtim.tv_nsec != file.st_mtim.tv_nsec;
    }
    return true;
}

/* Features tell how the trace was made, and say nothing of the profile. */
static bool copy_metadata(struct flp_pairs *out, const struct flp_pairs *metadata)
{
    for (size_t i = 0; i < metadata->count; i++)
        if (!flp_is_feature(metadata->at[i].key) &&
            !flp_pairs_put(out, metadata->at[i].key, metadata->at[i].value))
            return false;
    return true;
}

static bool tag_written(const struct cli_llvm_recording *recording, const glob_t *found,
                        const struct flp_pairs *pairs, bool quiet)
{
    size_t written = 0, tagged = 0;
    for (size_t i = 0; i < found->gl_pathc; i++) {
        if (!was_written(recording, found->gl_pathv[i]))
            continue;
        written++;
        tagged += cli_tag_file(found->gl_pathv[i], pairs, NULL) == CLI_DONE;
    }
    if (written == 0)
        cli_warn("the command did not write %s; was it built with -fprofile-generate or "
                 "-fprofile-instr-generate?",
                 recording->path);
    struct flp_page page = flp_page_for(stderr);
    if (tagged && !quiet)
        flp_page_say(&page, FLP_DIM, "Tagged %s LLVM profile%s (%s).", flp_show_count(tagged).text,
                     flp_plural(tagged), recording->path);
    return written && tagged == written;
}

bool cli_llvm_recording_tag(const struct cli_llvm_recording *recording,
                            const struct cli_session *session, bool quiet)
{
    if (!recording->path)
        return true;
    struct flp_pairs pairs = { 0 };
    glob_t found;
    const bool has_memory = find_files(recording->pattern, &found) &&
                            copy_metadata(&pairs, &session->capture.catalog.metadata);
    if (!has_memory)
        cli_warn("out of memory");
    const bool ok = has_memory && tag_written(recording, &found, &pairs, quiet);
    globfree(&found);
    flp_pairs_free(&pairs);
    return ok;
}

void cli_llvm_recording_free(struct cli_llvm_recording *recording)
{
    free(recording->pattern);
    free(recording->earlier.at);
}
