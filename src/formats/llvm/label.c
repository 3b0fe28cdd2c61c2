#include "formats/llvm/label.h"

#include "base/json_writer.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "formats/json/decimal.h"
#include "formats/json/reader.h"
#include "formats/llvm/llvm.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

/* After the JSON, which spaces pad to whole words: its size, its XXH3 and this. */
#define SEAL_MAGIC "flowprof"
#define WORD sizeof(uint64_t)
#define SEAL_BYTES (3 * WORD)

static const char *const traits[] = {
    FLP_LLVM_VERSION,           FLP_LLVM_LEVEL,         FLP_LLVM_ENTRY_FIRST, FLP_LLVM_LOOP_ENTRIES,
    FLP_LLVM_CONTEXT_SENSITIVE, FLP_LLVM_BYTE_COVERAGE,
};
const char *const flp_llvm_totals[] = { FLP_LLVM_FUNCTIONS,    FLP_LLVM_MAX_FUNCTION,
                                        FLP_LLVM_MAX_INTERNAL, FLP_LLVM_BLOCKS,
                                        FLP_LLVM_TOTAL,        NULL };

bool flp_llvm_is_derived(const char *key)
{
    for (size_t i = 0; i < FLP_COUNT(traits); i++)
        if (strcmp(key, traits[i]) == 0)
            return true;
    for (const char *const *total = flp_llvm_totals; *total; total++)
        if (strcmp(key, *total) == 0)
            return true;
    return false;
}

/* ---- Writing ---- */

static size_t write_metadata(FILE *out, const struct flp_pairs *pairs)
{
    size_t written = 0;
    fputs("\"metadata\":{", out);
    for (size_t i = 0; i < pairs->count; i++) {
        if (flp_llvm_is_derived(pairs->at[i].key))
            continue;
        fputs(written++ ? "," : "", out);
        flp_json_quote(out, pairs->at[i].key);
        putc(':', out);
        flp_json_quote(out, pairs->at[i].value);
    }
    putc('}', out);
    return written;
}

static void write_run(FILE *out, const struct flp_run *run)
{
    fputs("{\"name\":", out);
    flp_json_quote(out, run->name);
    fputs(",\"format\":", out);
    flp_json_quote(out, run->format);
    fprintf(out, ",\"weight\":%" PRIu64 ",", run->weight);
    write_metadata(out, &run->metadata);
    putc('}', out);
}

char *flp_llvm_label_write(const struct flp_provenance *provenance)
{
    struct flp_text_stream stream;
    FILE *out = flp_text_stream_open(&stream);
    if (!out)
        return NULL;
    putc('{', out);
    const size_t pairs = write_metadata(out, &provenance->metadata);
    fputs(",\"runs\":[", out);
    for (size_t i = 0; i < provenance->runs.count; i++) {
        fputs(i ? "," : "", out);
        write_run(out, &provenance->runs.at[i]);
    }
    fputs("]}", out);
    char *text = flp_text_stream_close(&stream);
    if (!text)
        return NULL;
    if (pairs == 0 && provenance->runs.count == 0)
        text[0] = '\0';
    return text;
}

/* ---- Reading ---- */

static void require(struct flp_json_reader *json, bool condition, enum flp_status otherwise)
{
    if (!condition)
        flp_json_fail(json, otherwise, "not a label");
}

static struct flp_bytes expect(struct flp_json_reader *json, enum flp_json_kind kind)
{
    const struct flp_json_value value = flp_json_read(json);
    require(json, value.kind == kind, FLP_ERR_FORMAT);
    return value.kind == kind ? value.text : flp_bytes_of("");
}

static void read_text(struct flp_json_reader *json, char **out)
{
    free(*out);
    *out = flp_text_copy(expect(json, FLP_JSON_STRING));
    require(json, *out, FLP_ERR_MEMORY);
}

/* 0 unless it is a whole number in range. */
static uint64_t read_weight(struct flp_json_reader *json)
{
    uint64_t weight;
    return flp_decimal_unsigned(expect(json, FLP_JSON_NUMBER), &weight) ? weight : 0;
}

static void read_metadata(struct flp_json_reader *json, struct flp_pairs *out)
{
    expect(json, FLP_JSON_OBJECT);
    for (struct flp_bytes name; flp_json_next_member(json, &name);) {
        char *key = flp_text_copy(name);
        const struct flp_bytes value = expect(json, FLP_JSON_STRING);
        require(json,
                key && (flp_llvm_is_derived(key) || flp_pairs_set(out, flp_bytes_of(key), value)),
                FLP_ERR_MEMORY);
        free(key);
    }
}

static void read_run(struct flp_json_reader *json, struct flp_run *run)
{
    expect(json, FLP_JSON_OBJECT);
    for (struct flp_bytes key; flp_json_next_member(json, &key);)
        if (flp_is_word(key, "name"))
            read_text(json, &run->name);
        else if (flp_is_word(key, "format"))
            read_text(json, &run->format);
        else if (flp_is_word(key, "weight"))
            run->weight = read_weight(json);
        else if (flp_is_word(key, "metadata"))
            read_metadata(json, &run->metadata);
        else
            flp_json_skip(json);
    require(json, run->name && run->format && run->weight, FLP_ERR_FORMAT);
}

static void read_runs(struct flp_json_reader *json, struct flp_provenance *out)
{
    expect(json, FLP_JSON_ARRAY);
    while (flp_json_next_element(json)) {
        struct flp_run *run = flp_array_push(&out->runs);
        require(json, run, FLP_ERR_MEMORY);
        if (run)
            read_run(json, run);
    }
}

static enum flp_status read_label(struct flp_input *in, struct flp_provenance *out)
{
    struct flp_json_reader json;
    flp_json_reader_begin(&json, in, NULL);
    expect(&json, FLP_JSON_OBJECT);
    for (struct flp_bytes key; flp_json_next_member(&json, &key);)
        if (flp_is_word(key, "metadata"))
            read_metadata(&json, &out->metadata);
        else if (flp_is_word(key, "runs"))
            read_runs(&json, out);
        else
            flp_json_skip(&json);
    return flp_json_reader_end(&json);
}

enum flp_status flp_llvm_label_read(struct flp_bytes json, struct flp_provenance *out)
{
    struct flp_input in;
    enum flp_status status = flp_input_over(&in, json, "", NULL);
    if (status == FLP_OK)
        status = read_label(&in, out);
    flp_input_close(&in);
    if (status == FLP_OK)
        return FLP_OK;
    flp_provenance_free(out);
    return status == FLP_ERR_MEMORY ? status : FLP_ERR_DAMAGED;
}

/* ---- The wrapping in binary files ---- */

void flp_llvm_label_seal(struct flp_buffer *out, struct flp_bytes json)
{
    flp_put_bytes(out, json);
    while (out->size % WORD && !out->failed)
        flp_put_bytes(out, flp_bytes_of(" "));
    uint8_t numbers[2 * WORD];
    flp_store_le64(numbers, out->size);
    flp_store_le64(numbers + WORD, XXH3_64bits(out->data, out->size));
    flp_put_bytes(out, (struct flp_bytes){ numbers, sizeof numbers });
    flp_put_bytes(out, flp_bytes_of(SEAL_MAGIC));
}

struct flp_llvm_site flp_llvm_label_find(const struct flp_llvm_profile *profile,
                                         struct flp_bytes room)
{
    const uint8_t *end = room.data + room.size;
    struct flp_llvm_site site = { 0 };
    if (room.size >= SEAL_BYTES && memcmp(end - WORD, SEAL_MAGIC, WORD) == 0) {
        const uint8_t *seal = end - SEAL_BYTES;
        const size_t size = FLP_MIN(flp_load_le64(seal), room.size - SEAL_BYTES);
        site.size = size + SEAL_BYTES;
        if (XXH3_64bits(seal - size, size) == flp_load_le64(seal + WORD))
            site.json = (struct flp_bytes){ seal - size, size };
    }
    site.start = (size_t)(end - profile->file.data) - site.size;
    return site;
}
