#include "base/shell.h"

#include <string.h>

#define NEEDS_NO_QUOTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_"

/* A lone `!` means nothing to a shell, and pipelines are full of them. */
void flp_put_shell_word(struct flp_buffer *line, const char *word)
{
    const bool is_plain = (*word && !word[strspn(word, NEEDS_NO_QUOTES)]) || strcmp(word, "!") == 0;
    const struct flp_bytes quote = flp_bytes_of(is_plain ? "" : "'");
    flp_put_bytes(line, flp_bytes_of(line->size ? " " : ""));
    flp_put_bytes(line, quote);
    for (; *word; word++)
        flp_put_bytes(line, *word == '\'' ? flp_bytes_of("'\\''")
                                          : (struct flp_bytes){ (const uint8_t *)word, 1 });
    flp_put_bytes(line, quote);
}
