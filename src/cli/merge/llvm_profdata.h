/* Runs the user's llvm-profdata. */
#ifndef FLP_CLI_MERGE_LLVM_PROFDATA_H
#define FLP_CLI_MERGE_LLVM_PROFDATA_H

#include "cli/common/options.h"
#include "formats/folder.h"

/* A name by which the tool reaches an open file of ours. */
struct cli_fd_path {
    char text[48];
};

struct cli_fd_path cli_path_of_fd(int fd);

/* Runs `tool`, or if that is NULL the first on PATH that reads the profiles' version: the plain
 * name, then llvm-profdata-N from the newest down. Passes on what it says. Returns CLI_GO_ON, or an
 * exit code once it has said why. */
int cli_llvm_profdata(const char *tool, const struct flp_paths *arguments);

#endif
