/* `record --llvm-profile`: has the command write an LLVM profile, and tags it afterwards. */
#ifndef FLP_CLI_SESSION_LLVM_H
#define FLP_CLI_SESSION_LLVM_H

#include "cli/session/session.h"

#include <sys/stat.h>

/* Starts zeroed. */
struct cli_llvm_recording {
    const char *path;               /* as the user gave it, or NULL if none is wanted */
    char *pattern;                  /* for glob() */
    FLP_ARRAY(struct stat) earlier; /* the files that matched before the command ran */
};

/* Before the command starts. Returns CLI_GO_ON, or an exit code once it has said why. */
int cli_llvm_recording_prepare(struct cli_llvm_recording *recording, struct cli_session *session);

/* Once the command has ended: gives the profiles that it wrote the session's metadata. False once
 * it has said what went wrong. */
bool cli_llvm_recording_tag(const struct cli_llvm_recording *recording,
                            const struct cli_session *session, bool quiet);

void cli_llvm_recording_free(struct cli_llvm_recording *recording);

#endif
