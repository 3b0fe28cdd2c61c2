#include "formats/dot/text.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>

#define OPENING                                                                                    \
    "digraph flowprof {\n"                                                                         \
    "  graph [fontname=Helvetica, fontsize=11, color=gray60, labeljust=l, ranksep=0.3];\n"         \
    "  node [fontname=Helvetica, fontsize=11, shape=box, style=filled, fillcolor=white];\n"        \
    "  edge [fontname=Helvetica, fontsize=10];\n"

/* Graphviz gives a meaning to backslashes, and to HTML's entities. */
void flp_dot_put_text(FILE *out, struct flp_bytes text, size_t limit)
{
    const char *at = (const char *)text.data, *end = at + FLP_MIN(text.size, limit);
    while (at < end) {
        const char *start = at;
        const uint32_t code = flp_text_next(&at);
        if (code == '"' || code == '\\')
            fprintf(out, "\\%c", *start);
        else if (code == '&')
            fputs("&amp;", out);
        else if (flp_text_is_control(code) || code == FLP_REPLACEMENT_CHARACTER)
            fputs("\xef\xbf\xbd", out);
        else
            fwrite(start, 1, (size_t)(at - start), out);
    }
    if (text.size > limit)
        fputs("...", out);
}

void flp_dot_begin(FILE *out, const struct flp_pairs *metadata)
{
    fputs(OPENING, out);
    for (size_t i = 0; i < metadata->count; i++) {
        fputs("  // ", out);
        flp_dot_put_text(out, flp_bytes_of(metadata->at[i].key), DOT_MAX_TOOLTIP_BYTES);
        putc('=', out);
        flp_dot_put_text(out, flp_bytes_of(metadata->at[i].value), DOT_MAX_TOOLTIP_BYTES);
        putc('\n', out);
    }
}

void flp_dot_put_count(FILE *out, const char *before, uint64_t count, const char *noun)
{
    fprintf(out, "%s%" PRIu64 " %s%s", before, count, noun, count == 1 ? "" : "s");
}

void flp_dot_put_duration(FILE *out, const char *before, uint64_t ns, const char *after)
{
    fprintf(out, "%s%s %s", before, flp_show_ns((int64_t)FLP_MIN(ns, (uint64_t)INT64_MAX)).text,
            after);
}
