/* Finds a dump amid an application's other output. Each of its two top-level keys is searched for
 * as text, and its value is parsed by itself, so nothing around them needs to be JSON. */
#include "base/ascii.h"
#include "formats/kanzi/files.h"
#include "formats/kanzi/kanzi.h"
#include "formats/search.h"

#define SEARCH_STEP ((size_t)64 << 10)
#define SEARCH_OVERLAP ((size_t)1 << 10) /* room for a key and what stands around it */
/* How much other output may come first, unless the format is named. */
#define MAX_RECOGNIZED_LEAD ((size_t)16 << 20)
#define MAX_LOGGED_BYTES ((size_t)256 << 20) /* from the first key on */

enum section { NO_SECTION = 0, THREADS = 1, SAMPLES = 2 };

struct sighting {
    enum section section;
    size_t key, value; /* where they begin */
};

static size_t skip_space(struct flp_bytes text, size_t at)
{
    while (at < text.size && flp_is_space(text.data[at]))
        at++;
    return at;
}

/* Where the value begins, if `key` stands at `at` with a colon and a fit value after it; else 0. */
static size_t value_after(struct flp_bytes text, size_t at, const char *key)
{
    if (text.size - at < strlen(key) || memcmp(text.data + at, key, strlen(key)) != 0)
        return 0;
    const size_t colon = skip_space(text, at + strlen(key));
    if (colon == text.size || text.data[colon] != ':')
        return 0;
    const size_t value = skip_space(text, colon + 1);
    return value < text.size && text.data[value] && strchr("{[\"", text.data[value]) ? value : 0;
}

static struct sighting find_section(struct flp_bytes text)
{
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] != '"')
            continue;
        const size_t threads = value_after(text, at, "\"" KANZI_THREADS "\"");
        const size_t value = threads ? threads : value_after(text, at, "\"" KANZI_SAMPLES "\"");
        if (value)
            return (struct sighting){ threads ? THREADS : SAMPLES, at, value };
    }
    return (struct sighting){ NO_SECTION, 0, 0 };
}

static bool recognizes(struct flp_input *in)
{
    for (size_t size = SEARCH_STEP; size <= MAX_RECOGNIZED_LEAD; size *= 4) {
        struct flp_bytes text;
        if (flp_input_peek(in, size, &text, NULL) != FLP_OK)
            return false;
        const bool found = find_section(text).section != NO_SECTION;
        if (found || text.size < size)
            return found;
    }
    return false;
}

/* In JSON only a brace or a comma can come before a key. Anything else is a logger's. */
static bool has_prefix(struct flp_bytes text, size_t key)
{
    while (key > 0 && flp_is_space(text.data[key - 1]))
        key--;
    return key > 0 && text.data[key - 1] != '{' && text.data[key - 1] != ',';
}

/* A line of Boost's is a member, or a bracket with perhaps a comma. Others hold no JSON. */
static size_t start_of_json(const uint8_t *line, size_t size)
{
    const uint8_t *quote = memchr(line, '"', size);
    if (quote)
        return memmem(quote, size - (size_t)(quote - line), "\":", 2) ? (size_t)(quote - line)
                                                                      : size;
    size_t end = size;
    while (end > 0 && flp_is_space(line[end - 1]))
        end--;
    end -= end > 0 && line[end - 1] == ',';
    const bool is_bracket = end > 0 && line[end - 1] && strchr("{}]", line[end - 1]);
    return is_bracket && (end == 1 || flp_is_space(line[end - 2])) ? end - 1 : size;
}

/* Overwrites the logger's text with spaces in the rest of the input, which is then all in its
 * window. Lines and bytes keep their numbers. */
static enum flp_status blank_prefixes(struct flp_input *in, struct flp_error *err)
{
    struct flp_bytes rest;
    const enum flp_status status =
        flp_input_peek_rest(in, MAX_LOGGED_BYTES, "a log with prefixed lines", &rest, err);
    for (size_t at = 0; status == FLP_OK && at < rest.size;) {
        uint8_t *line = in->window.data + in->position + at;
        const uint8_t *newline = memchr(line, '\n', rest.size - at);
        const size_t size = newline ? (size_t)(newline - line) : rest.size - at;
        if (at > 0) /* the first line is past its prefix already */
            memset(line, ' ', start_of_json(line, size));
        at += size + 1;
    }
    return status;
}

struct reading {
    struct flp_input *in;
    struct kanzi_dump dump;
    bool is_blanked;
    unsigned seen;   /* a bit for each section of the dump that is open; 0 between dumps */
    size_t sections; /* in the whole file */
};

/* Leaves the input at the next section's value, or at its end. */
static enum flp_status seek_section(struct reading *reading, enum section *section,
                                    struct flp_error *err)
{
    for (const struct flp_search search = { "dump", reading->in->offset, 0 };;) {
        struct flp_bytes text;
        enum flp_status status = flp_search_check(&search, reading->in, err);
        if (status == FLP_OK)
            status = flp_input_peek(reading->in, SEARCH_STEP, &text, err);
        if (status != FLP_OK)
            return status;
        const struct sighting found = find_section(text);
        *section = found.section;
        if (found.section) {
            const bool needs_blanking = !reading->is_blanked && has_prefix(text, found.key);
            reading->is_blanked |= needs_blanking;
            flp_input_skip(reading->in, found.value);
            return needs_blanking ? blank_prefixes(reading->in, err) : FLP_OK;
        }
        flp_input_skip(reading->in,
                       text.size < SEARCH_STEP ? text.size : text.size - SEARCH_OVERLAP);
        if (text.size < SEARCH_STEP)
            return FLP_OK;
    }
}

static enum flp_status read_section(struct reading *reading, enum section section,
                                    struct flp_error *err)
{
    struct flp_json_reader json;
    flp_json_reader_begin(&json, reading->in, err);
    (section == THREADS ? flp_kanzi_parse_threads : flp_kanzi_parse_samples)(&reading->dump, &json);
    const int next = flp_json_peek_byte(&json);
    if (next < 0)
        flp_json_fail(&json, FLP_ERR_DAMAGED, "the dump is cut short here");
    else if (next != ',' && next != '}')
        flp_json_fail(&json, FLP_ERR_FORMAT, "expected , or } after %s",
                      section == THREADS ? KANZI_THREADS : KANZI_SAMPLES);
    reading->sections++;
    reading->seen |= section;
    if (next == '}' || reading->seen == (THREADS | SAMPLES))
        reading->seen = 0;
    return flp_json_reader_end(&json);
}

/* An application's threads share its output, so that is the likeliest cause of a broken dump. */
static void add_advice(struct flp_error *err)
{
    if (!err)
        return;
    const struct flp_error cause = *err;
    flp_error_set(err, "%s; if other output landed inside the dump there, delete it",
                  cause.message);
}

static enum flp_status read_sections(struct reading *reading, struct flp_error *err)
{
    const struct flp_input *in = reading->in;
    enum section section = NO_SECTION;
    enum flp_status status = seek_section(reading, &section, err);
    while (status == FLP_OK && section) {
        status = read_section(reading, section, err);
        if (status == FLP_ERR_FORMAT)
            add_advice(err);
        if (status == FLP_OK)
            status = seek_section(reading, &section, err);
    }
    if (status == FLP_ERR_DAMAGED && reading->sections == 0)
        return FLP_ERR_LIMIT; /* the search was given up with nothing to show */
    if (status == FLP_OK && reading->sections == 0)
        return flp_fail_at(
            err, FLP_ERR_FORMAT, in->path, in->offset,
            "the file ends with no \"%s\" key, so it holds no Kanzi resource profile",
            KANZI_THREADS);
    if (status == FLP_OK && reading->seen)
        return flp_fail_at(err, FLP_ERR_DAMAGED, in->path, in->offset,
                           "the dump is cut short before its %s",
                           reading->seen == THREADS ? KANZI_SAMPLES : KANZI_THREADS);
    return status;
}

static enum flp_status read_file(struct flp_input *in, struct flp_import *import,
                                 struct flp_error *err)
{
    struct reading reading = { .in = in, .dump.path = in->path };
    const enum flp_status read = read_sections(&reading, err);
    enum flp_status status = read == FLP_ERR_DAMAGED ? FLP_OK : read;
    if (status == FLP_OK)
        status = flp_kanzi_make_trees(&reading.dump, err);
    if (status == FLP_OK)
        status = flp_kanzi_match_steps(&reading.dump, err);
    if (status == FLP_OK)
        status = flp_kanzi_files_add(import, &reading.dump, err);
    flp_kanzi_dump_free(&reading.dump);
    return status == FLP_OK ? read : status;
}

/* Reads a copy of what it took to recognise the file, and a little more. */
static struct flp_place place(struct flp_input *in)
{
    struct flp_bytes start;
    if (flp_input_peek_all(in, 0, &start, NULL) != FLP_OK ||
        flp_input_peek(in, start.size + SEARCH_STEP, &start, NULL) != FLP_OK)
        return (struct flp_place){ 0 };
    struct flp_input copy;
    struct reading reading = { .in = &copy, .dump.path = in->path };
    if (flp_input_over(&copy, start, in->path, NULL) != FLP_OK ||
        read_sections(&reading, NULL) == FLP_ERR_MEMORY) /* it may well be cut */
        flp_input_starve(in);
    const uint64_t launch = flp_kanzi_launch_of(&reading.dump);
    flp_kanzi_dump_free(&reading.dump);
    flp_input_close(&copy);
    return (struct flp_place){ .family = launch };
}

const struct flp_importer flp_kanzi_importer = {
    .name = "kanzi",
    .unmarked_waits = true,
    .recognizes = recognizes,
    .place = place,
    .read = read_file,
    .deliver = flp_kanzi_files_deliver,
    .free_state = flp_kanzi_files_free,
};
