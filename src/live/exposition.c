#include "live/exposition.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

void flp_expose_family(struct flp_exposition *to, const char *name, const char *type,
                       const char *help)
{
    to->name = name;
    to->type = type;
    to->help = help;
}

/* Bytes that are not UTF-8 would cost the whole scrape, and replacing them could make two names
 * alike, so they are spelt out. Takes up to five bytes for each. */
static char *escape(char *to, const char *text)
{
    while (*text) {
        const char *start = text;
        const uint32_t code = flp_text_next(&text);
        if (code == '"' || code == '\\' || code == '\n') {
            *to++ = '\\';
            *to++ = (char)(code == '\n' ? 'n' : code);
        } else if (text - start == 1 && (code < ' ' || code > '~')) {
            to += sprintf(to, "\\\\x%02x", (unsigned char)*start);
        } else {
            to = mempcpy(to, start, (size_t)(text - start));
        }
    }
    return to;
}

void flp_expose_label(struct flp_exposition *to, const char *name, const char *value)
{
    const size_t room = to->labels.count + strlen(name) + 5 * strlen(value) + sizeof ",=\"\"";
    to->failed |= !flp_array_reserve(&to->labels, room);
    if (to->failed || !*value)
        return;
    char *end = to->labels.at + to->labels.count;
    if (to->labels.count)
        *end++ = ',';
    end = escape(stpcpy(stpcpy(end, name), "=\""), value);
    *end++ = '"';
    to->labels.count = (size_t)(end - to->labels.at);
}

void flp_expose_number_label(struct flp_exposition *to, const char *name, uint64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, value);
    flp_expose_label(to, name, text);
}

/* Up to the value. `bound` is that of a bucket, or NULL. */
static void start_sample(struct flp_exposition *to, const char *suffix, const char *bound)
{
    FILE *out = to->out;
    if (to->help)
        fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", to->name, to->help, to->name, to->type);
    to->help = NULL;
    fputs_unlocked(to->name, out);
    fputs_unlocked(suffix, out);
    if (to->labels.count) {
        putc_unlocked('{', out);
        fwrite_unlocked(to->labels.at, 1, to->labels.count, out);
    }
    if (bound) {
        fputs_unlocked(to->labels.count ? ",le=\"" : "{le=\"", out);
        fputs_unlocked(bound, out);
        putc_unlocked('"', out);
    }
    fputs_unlocked(to->labels.count || bound ? "} " : " ", out);
}

static void put_count(struct flp_exposition *to, const char *suffix, const char *bound,
                      uint64_t value)
{
    start_sample(to, suffix, bound);
    fprintf(to->out, "%" PRIu64 "\n", value);
}

void flp_expose_real(struct flp_exposition *to, double value)
{
    if (isfinite(value)) {
        start_sample(to, "", NULL);
        fprintf(to->out, "%.15g\n", value);
    }
    to->labels.count = 0;
}

void flp_expose_count(struct flp_exposition *to, uint64_t value)
{
    put_count(to, "", NULL, value);
    to->labels.count = 0;
}

void flp_expose_histogram(struct flp_exposition *to, const struct flp_totals *totals, size_t stride)
{
    for (size_t i = (FLP_TOTAL_BOUNDS - 1) % stride; i < FLP_TOTAL_BOUNDS; i += stride) {
        if (!*to->bounds[i])
            snprintf(to->bounds[i], sizeof to->bounds[i], "%g",
                     flp_ratio(flp_total_bounds_ns[i], FLP_SECOND));
        put_count(to, "_bucket", to->bounds[i], totals->within[i]);
    }
    put_count(to, "_bucket", "+Inf", totals->samples);
    start_sample(to, "_sum", NULL);
    fprintf(to->out, "%" PRIu64 ".%09" PRIu64 "\n", totals->ns / FLP_SECOND,
            totals->ns % FLP_SECOND);
    put_count(to, "_count", NULL, totals->samples);
    to->labels.count = 0;
}

bool flp_exposition_finish(struct flp_exposition *to)
{
    free(to->labels.at);
    return !to->failed;
}
