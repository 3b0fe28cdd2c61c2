#include "base/json_writer.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

/* Members down to this depth get a line each, which puts a table's rows one to a line. */
#define LINED_DEPTH 2

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* YAML, which takes JSON's strings, allows some of these only as escapes. */
static bool is_no_character(uint32_t code)
{
    return code == 0xfeff || (code >= FLP_REPLACEMENT_CHARACTER && code <= 0xffff);
}

void flp_json_quote(FILE *out, const char *text)
{
    putc_unlocked('"', out);
    while (*text) {
        if (is_plain(*text)) {
            putc_unlocked(*text++, out);
            continue;
        }
        const char *start = text;
        const uint32_t code = flp_text_next(&text);
        if (code == '"' || code == '\\')
            fprintf(out, "\\%c", *start);
        else if (flp_text_is_control(code) || is_no_character(code))
            fprintf(out, "\\u%04" PRIx32, code);
        else
            fwrite(start, 1, (size_t)(text - start), out);
    }
    putc_unlocked('"', out);
}

static void start_value(struct flp_json *json, const char *key)
{
    if (json->follows_value)
        putc(',', json->out);
    if (json->depth > 0 && json->depth <= LINED_DEPTH)
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
    else if (json->follows_value)
        putc(' ', json->out);
    if (key) {
        flp_json_quote(json->out, key);
        fputs(": ", json->out);
    }
    json->follows_value = true;
}

void flp_json_open(struct flp_json *json, const char *key, char bracket)
{
    start_value(json, key);
    putc(bracket, json->out);
    json->depth++;
    json->follows_value = false;
}

void flp_json_close(struct flp_json *json, char bracket)
{
    if (json->depth-- <= LINED_DEPTH && json->follows_value)
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
    putc(bracket, json->out);
    json->follows_value = true;
    if (json->depth == 0)
        putc('\n', json->out);
}

void flp_json_word(struct flp_json *json, const char *key, const char *word)
{
    start_value(json, key);
    fputs(word, json->out);
}

void flp_json_text(struct flp_json *json, const char *key, const char *text)
{
    flp_json_word(json, key, text ? "" : "null");
    if (text)
        flp_json_quote(json->out, text);
}

void flp_json_figure(struct flp_json *json, const char *key, int64_t figure)
{
    flp_json_word(json, key, figure == FLP_UNKNOWN ? "null" : "");
    if (figure != FLP_UNKNOWN)
        fprintf(json->out, "%" PRId64, figure);
}

void flp_json_real(struct flp_json *json, const char *key, double real)
{
    flp_json_word(json, key, isfinite(real) ? "" : "null");
    if (isfinite(real))
        fprintf(json->out, "%.15g", real);
}

void flp_json_count(struct flp_json *json, const char *key, uint64_t count)
{
    start_value(json, key);
    fprintf(json->out, "%" PRIu64, count);
}

void flp_json_answer(struct flp_json *json, const char *key, bool is_known, bool value)
{
    if (is_known)
        flp_json_bool(json, key, value);
    else
        flp_json_text(json, key, NULL);
}

void flp_json_bool(struct flp_json *json, const char *key, bool value)
{
    flp_json_word(json, key, value ? "true" : "false");
}
