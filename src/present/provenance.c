#include "present/provenance.h"

#include "base/json_writer.h"
#include "model/features.h"

#include <inttypes.h>
#include <strings.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
/* YAML looks no more than 1024 characters ahead for a key's colon, and escapes take up to six. */
#define MAX_SIMPLE_KEY_BYTES 160

enum group { CUSTOM, CONTEXT, FEATURES, GROUPS };

static enum group group_of(const char *key)
{
    return flp_is_feature(key) ? FEATURES : flp_is_context(key) ? CONTEXT : CUSTOM;
}

/* Whether every version of YAML takes it for a string as it stands. */
static bool is_plain(const char *text)
{
    static const char *const special[] = { "y",   "n",    "yes",   "no",  "on",
                                           "off", "true", "false", "null" };
    for (size_t i = 0; i < FLP_COUNT(special); i++)
        if (strcasecmp(text, special[i]) == 0)
            return false;
    return strspn(text, LETTERS) > 0 && !text[strspn(text, LETTERS "0123456789_-./")];
}

/* JSON's strings are YAML's too. */
static void put_scalar(FILE *out, const char *text)
{
    if (is_plain(text))
        fputs(text, out);
    else
        flp_json_quote(out, text);
}

static void put_entry(FILE *out, int indent, const char *key, const char *value)
{
    const bool is_long = strlen(key) > MAX_SIMPLE_KEY_BYTES;
    fprintf(out, "%*s%s", indent, "", is_long ? "? " : "");
    put_scalar(out, key);
    if (is_long)
        fprintf(out, "\n%*s", indent, "");
    fputs(": ", out);
    put_scalar(out, value);
    putc('\n', out);
}

static void put_mapping(FILE *out, int indent, const struct flp_pairs *pairs)
{
    fputs(pairs->count ? "\n" : " {}\n", out);
    for (enum group group = CUSTOM; group < GROUPS; group++)
        for (size_t i = 0; i < pairs->count; i++)
            if (group_of(pairs->at[i].key) == group)
                put_entry(out, indent, pairs->at[i].key, pairs->at[i].value);
}

static void begin_run(FILE *out, const char *name, const char *format, uint64_t weight,
                      bool is_summary)
{
    fputs("  - ", out);
    put_entry(out, 0, "name", name);
    put_entry(out, 4, "format", format);
    fprintf(out, "    weight: %" PRIu64 "\n    summary_only: %s\n    metadata:", weight,
            is_summary ? "true" : "false");
}

/* An alias saves a file that is its own run from saying everything twice. */
void flp_provenance_write_yaml(FILE *out, const struct flp_provenance *provenance, const char *name)
{
    put_entry(out, 0, "format", provenance->format);
    fputs(provenance->runs.count ? "metadata:" : "metadata: &above", out);
    put_mapping(out, 2, &provenance->metadata);
    fputs("runs:\n", out);
    if (provenance->runs.count == 0) {
        begin_run(out, name, provenance->format, 1, false);
        fputs(" *above\n", out);
    }
    for (size_t i = 0; i < provenance->runs.count; i++) {
        const struct flp_run *run = &provenance->runs.at[i];
        begin_run(out, run->name, run->format, run->weight, run->is_summary);
        put_mapping(out, 6, &run->metadata);
    }
}

static void write_metadata(struct flp_json *json, const struct flp_pairs *pairs)
{
    flp_json_open(json, "metadata", '{');
    for (enum group group = CUSTOM; group < GROUPS; group++)
        for (size_t i = 0; i < pairs->count; i++)
            if (group_of(pairs->at[i].key) == group)
                flp_json_text(json, pairs->at[i].key, pairs->at[i].value);
    flp_json_close(json, '}');
}

static void write_run(struct flp_json *json, const char *name, const char *format,
                      const struct flp_run *run)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "name", name);
    flp_json_text(json, "format", format);
    flp_json_count(json, "weight", run->weight);
    flp_json_bool(json, "summary_only", run->is_summary);
    write_metadata(json, &run->metadata);
    flp_json_close(json, '}');
}

void flp_provenance_write_json(FILE *out, const struct flp_provenance *provenance, const char *name)
{
    struct flp_json json = { .out = out };
    flp_json_open(&json, NULL, '{');
    flp_json_text(&json, "format", provenance->format);
    write_metadata(&json, &provenance->metadata);
    flp_json_open(&json, "runs", '[');
    if (provenance->runs.count == 0)
        write_run(&json, name, provenance->format,
                  &(struct flp_run){ .weight = 1, .metadata = provenance->metadata });
    for (size_t i = 0; i < provenance->runs.count; i++) {
        const struct flp_run *run = &provenance->runs.at[i];
        write_run(&json, run->name, run->format, run);
    }
    flp_json_close(&json, ']');
    flp_json_close(&json, '}');
}
