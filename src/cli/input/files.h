/* The files of one run, on their way into a consumer. */
#ifndef FLP_CLI_INPUT_FILES_H
#define FLP_CLI_INPUT_FILES_H

#include "cli/common/options.h"
#include "formats/grouping.h"
#include "model/excerpt.h"

/* It points into itself, so it must stay where it was begun. */
struct cli_files {
    struct flp_findings *damage; /* if set, gets the complaints about damage in place of stderr */
    bool damaged, compressed;    /* some file was */

    const struct flp_importer *importer; /* NULL to tell by content */
    struct flp_import import;
    struct flp_excerpt excerpt;
};

/* What is read of each run. */
struct cli_reading {
    const char *format; /* NULL to tell by content */
    int64_t from, to;   /* since its start; `to` is FLP_TIME_LIMIT for its end */
};

static inline bool cli_reading_is_whole(const struct cli_reading *reading)
{
    return reading->from == 0 && reading->to == FLP_TIME_LIMIT;
}

/* --format, whose help lists the registry's names. */
struct cli_option cli_format_option(const char **name);

/* These return CLI_GO_ON, or an exit code once they have said why. */

/* The one that --format names, or NULL for a NULL name. */
int cli_find_importer(const char *name, const struct flp_importer **importer);

int cli_files_begin(struct cli_files *files, const struct cli_reading *reading,
                    struct flp_catalog *catalog, struct flp_consumer *consumer);

int cli_files_take(struct cli_files *files, struct flp_input *in);

/* Judges how a reading went: damage is noted and warned of, and does not stop the command. */
int cli_files_note(struct cli_files *files, enum flp_status status, const struct flp_error *err);

/* Call it after any beginning, with the result so far. */
int cli_files_end(struct cli_files *files, int result);

/* Adds the runs in a folder, of which there must be one. Free the groups either way. */
int cli_group_folder(struct flp_file_groups *out, const char *folder, const char *format);

/* Adds a run of one file. */
int cli_group_file(struct flp_file_groups *out, const char *path);

/* The files, each once, with the traces in each folder in its place. Free the paths either way. */
int cli_list_files(struct flp_paths *out, const struct cli_words *paths,
                   const struct flp_importer *only);

/* For a file that the progress bar expects. Close the input either way. */
int cli_open_trace(struct flp_input *in, const char *path);

bool cli_is_folder(const char *path);

#endif
