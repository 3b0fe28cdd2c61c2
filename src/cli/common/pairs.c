#include "cli/common/pairs.h"

#include "base/secrets.h"
#include "model/features.h"

#include <stdlib.h>

static int parse_pair(struct flp_pairs *out, const char *word, const char *what)
{
    const size_t key_size = strcspn(word, "=");
    if (key_size == 0 || !word[key_size])
        return cli_fail("%s needs KEY=VALUE, not `%s`", what, word);
    if (flp_is_feature(word))
        return cli_fail("%s `%s`: keys that begin so are flowprof's own", what, word);
    char *key = strdup(word);
    if (!key)
        return cli_fail_memory();
    char *value = key + key_size + 1;
    key[key_size] = '\0';
    flp_mask_pair(key, value);
    if (strcmp(value, word + key_size + 1) != 0)
        cli_warn("`%s` seems to hold a password, so it is stored as `%s`", key, value);
    const bool ok = flp_pairs_put(out, key, value);
    free(key);
    return cli_require_memory(ok);
}

int cli_pairs_parse(struct flp_pairs *out, const struct cli_words *words, const char *what)
{
    int result = CLI_GO_ON;
    for (size_t i = 0; result == CLI_GO_ON && i < words->count; i++)
        result = parse_pair(out, words->at[i], what);
    return result;
}
