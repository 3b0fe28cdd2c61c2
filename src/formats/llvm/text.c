/* .proftext: flags, then the functions, one item to a line. A label is a comment at the top. */
#include "base/ascii.h"
#include "formats/llvm/profile.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#define LABEL_MARK "# flowprof-label: "
#define SNIFF_BYTES ((size_t)64 << 10)

static const struct flag {
    const char *line;
    uint64_t sets, clears;
} flags[] = {
    { ":fe", 0, 0 },
    { ":ir", FLP_LLVM_IS_IR, 0 },
    { ":csir", FLP_LLVM_IS_IR | FLP_LLVM_HAS_CONTEXTS, 0 },
    { ":entry_first", FLP_LLVM_HAS_ENTRY_FIRST, 0 },
    { ":not_entry_first", 0, FLP_LLVM_HAS_ENTRY_FIRST },
    { ":instrument_loop_entries", FLP_LLVM_HAS_LOOP_ENTRIES, 0 },
    { ":single_byte_coverage", FLP_LLVM_HAS_BYTE_COUNTERS, 0 },
    { ":temporal_prof_traces", FLP_LLVM_HAS_TIMESTAMPS, 0 },
};

struct lines {
    struct flp_cursor rest;
    struct flp_bytes line; /* the one that is due, which is no comment; empty at the end */
    uint64_t number;       /* of that line */
    const char *missing;   /* what should have been there, once something was not */
};

static struct flp_bytes take_line(struct flp_cursor *rest)
{
    const size_t left = (size_t)(rest->end - rest->at);
    const uint8_t *end = memchr(rest->at, '\n', left);
    struct flp_bytes line = flp_take_bytes(rest, end ? (size_t)(end - rest->at) + 1 : left);
    line.size -= end != NULL;
    line.size -= line.size && line.data[line.size - 1] == '\r';
    return line;
}

static void advance(struct lines *lines)
{
    lines->line.size = 0;
    while (lines->line.size == 0 && !flp_cursor_at_end(&lines->rest)) {
        lines->line = take_line(&lines->rest);
        lines->number++;
        if (flp_begins_with(lines->line, "#"))
            lines->line.size = 0;
    }
}

static struct lines lines_of(struct flp_bytes text)
{
    struct lines lines = { .rest = flp_cursor_over(text) };
    advance(&lines);
    return lines;
}

/* Moves past the line if it is what was expected. The first failure sticks. */
static void expect(struct lines *lines, bool is_there, const char *what)
{
    if (!lines->missing && !is_there)
        lines->missing = what;
    if (!lines->missing)
        advance(lines);
}

/* A `base` of 0 allows C's prefixes. */
static bool parse_number(struct flp_bytes text, int base, uint64_t *out)
{
    char digits[32] = "", *end;
    if (text.size == 0 || text.size >= sizeof digits || !isdigit(text.data[0]))
        return false;
    memcpy(digits, text.data, text.size);
    errno = 0;
    *out = strtoull(digits, &end, base);
    return errno == 0 && end == digits + text.size;
}

static uint64_t take_number(struct lines *lines, int base, const char *what)
{
    uint64_t number = 0;
    expect(lines, parse_number(lines->line, base, &number), what);
    return number;
}

static void skip_lines(struct lines *lines, uint64_t count, const char *what)
{
    for (; count && !lines->missing; count--)
        expect(lines, lines->line.size > 0, what);
}

static const struct flag *flag_of(struct flp_bytes line)
{
    for (size_t i = 0; i < FLP_COUNT(flags); i++)
        if (line.size == strlen(flags[i].line) &&
            strncasecmp((const char *)line.data, flags[i].line, line.size) == 0)
            return &flags[i];
    return NULL;
}

/* Their number, how many there ever were, and for each a weight and a line of names. */
static void skip_traces(struct lines *lines)
{
    const uint64_t traces = take_number(lines, 0, "a number of traces");
    take_number(lines, 0, "a number of traces");
    skip_lines(lines, flp_multiply_saturating(traces, 2), "a trace");
}

static void take_flags(struct flp_llvm_profile *profile, struct lines *lines)
{
    while (!lines->missing && flp_begins_with(lines->line, ":")) {
        const struct flag *flag = flag_of(lines->line);
        expect(lines, flag, "a known flag");
        if (!flag)
            return;
        profile->flags = (profile->flags | flag->sets) & ~flag->clears;
        if (flag->sets == FLP_LLVM_HAS_TIMESTAMPS)
            skip_traces(lines);
    }
}

static void skip_bitmap(struct lines *lines)
{
    if (!flp_begins_with(lines->line, "$"))
        return;
    lines->line = (struct flp_bytes){ lines->line.data + 1, lines->line.size - 1 };
    skip_lines(lines, take_number(lines, 0, "a bitmap's size"), "a bitmap byte");
}

/* Only a number, where the next function's name could be, tells that there are any. */
static void skip_values(struct lines *lines)
{
    uint64_t kinds;
    if (lines->missing || !parse_number(lines->line, 10, &kinds))
        return;
    for (advance(lines); kinds && !lines->missing; kinds--) {
        take_number(lines, 10, "a value kind");
        for (uint64_t sites = take_number(lines, 10, "a number of value sites");
             sites && !lines->missing; sites--)
            skip_lines(lines, take_number(lines, 10, "a number of values"), "a value");
    }
}

static void take_counters(struct flp_llvm_profile *profile, struct lines *lines)
{
    skip_lines(lines, 1, "a function's name");
    flp_llvm_add_function(profile, take_number(lines, 0, "a function's hash"));
    uint64_t counters = 0;
    expect(lines, parse_number(lines->line, 10, &counters) && counters, "a number of counters");
    for (; counters && !lines->missing; counters--)
        flp_llvm_add_counter(profile, take_number(lines, 10, "a count"));
}

bool flp_proftext_recognizes(struct flp_input *in)
{
    struct flp_bytes start;
    if (flp_input_peek(in, SNIFF_BYTES, &start, NULL) != FLP_OK || start.size == 0)
        return false;
    struct lines lines = lines_of(start);
    if (flp_begins_with(start, LABEL_MARK) || flag_of(lines.line))
        return true;
    struct flp_llvm_profile trial = { 0 };
    take_counters(&trial, &lines);
    return !lines.missing ||
           (lines.line.size == 0 && start.size == SNIFF_BYTES && trial.totals.blocks);
}

static enum flp_status find_labels(struct flp_llvm_profile *profile)
{
    enum flp_status status = flp_llvm_add_site(profile, (struct flp_llvm_site){ 0 });
    struct flp_cursor rest = flp_cursor_over(profile->file);
    while (status == FLP_OK && !flp_cursor_at_end(&rest)) {
        const struct flp_bytes line = take_line(&rest);
        if (!flp_begins_with(line, LABEL_MARK))
            continue;
        const struct flp_llvm_site site = {
            .start = (size_t)(line.data - profile->file.data),
            .size = (size_t)(rest.at - line.data),
            .json = { line.data + strlen(LABEL_MARK), line.size - strlen(LABEL_MARK) },
        };
        status = flp_llvm_add_site(profile, site);
    }
    return status;
}

static enum flp_status walk(struct flp_llvm_profile *profile)
{
    const enum flp_status status = find_labels(profile);
    if (status != FLP_OK)
        return status;
    struct lines lines = lines_of(profile->file);
    take_flags(profile, &lines);
    while (lines.line.size && !lines.missing) {
        take_counters(profile, &lines);
        skip_bitmap(&lines);
        skip_values(&lines);
    }
    return lines.missing
               ? flp_fail(profile->err, FLP_ERR_DAMAGED, "%.256s: line %" PRIu64 ": expected %s%s",
                          profile->path, lines.number, lines.missing,
                          lines.line.size ? "" : ", but the file ends")
               : FLP_OK;
}

static void wrap(struct flp_buffer *out, struct flp_bytes json)
{
    flp_put_bytes(out, flp_bytes_of(LABEL_MARK));
    flp_put_bytes(out, json);
    flp_put_bytes(out, flp_bytes_of("\n"));
}

const struct flp_llvm_layout flp_proftext_layout = { walk, wrap };
