/* Changes the metadata inside a file. */
#ifndef FLP_CLI_TAG_H
#define FLP_CLI_TAG_H

#include "cli/common/options.h"
#include "model/pairs.h"

/* Removes the keys in `removed`, which may be NULL, and then sets `pairs`, whatever their keys. The
 * file is replaced whole or not at all. Returns CLI_DONE, or CLI_FAILED once it has said why. */
int cli_tag_file(const char *path, const struct flp_pairs *pairs, const struct cli_words *removed);

#endif
