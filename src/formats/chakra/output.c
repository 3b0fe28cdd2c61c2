#include "formats/chakra/output.h"

#include "base/json_writer.h"
#include "formats/chakra/json.h"
#include "model/features.h"
#include "model/groups.h"

#include <inttypes.h>

#define PLAIN_HEADER "\n\005" ET_SCHEMA_VERSION /* its one field: a key, a size and the text */

static void write_bytes(struct et_output *output, struct flp_bytes bytes)
{
    if (output->is_packing)
        flp_gzip_write(&output->gzip, bytes);
    else
        fwrite_unlocked(bytes.data, 1, bytes.size, output->file);
}

static enum flp_status write_record(struct et_output *output, enum et_message message,
                                    struct flp_bytes record, struct flp_error *err)
{
    if (output->as_json)
        return flp_et_print_json(output->file, message, record, &output->scratch)
                   ? FLP_OK
                   : flp_fail_memory(err);
    uint8_t size[FLP_VARINT_MAX_BYTES];
    write_bytes(output,
                (struct flp_bytes){ size, (size_t)(flp_store_varint(size, record.size) - size) });
    write_bytes(output, record);
    return FLP_OK;
}

static void end_file(struct et_output *output)
{
    if (output->is_packing)
        flp_gzip_close(&output->gzip);
    output->is_packing = false;
}

static enum flp_status begin_file(struct et_output *output, uint32_t rank, struct flp_error *err)
{
    struct flp_file_set *parts = output->export->parts;
    if (!parts) {
        output->file = output->export->out;
        return output->ranks == 0 ? FLP_OK
                                  : flp_fail(err, FLP_ERR_ARGUMENT,
                                             "%.256s: it can take only one rank; give -o a prefix",
                                             output->export->path);
    }
    end_file(output);
    char ending[32];
    snprintf(ending, sizeof ending, ".%" PRIu32 ".et%s", rank, parts->gzip ? ".gz" : "");
    const enum flp_status status = parts->next(parts, ending, &output->file, err);
    if (status != FLP_OK || !parts->gzip)
        return status;
    output->is_packing = flp_gzip_open(&output->gzip, output->file);
    return output->is_packing ? FLP_OK : flp_fail_memory(err);
}

static enum flp_status begin_json_rank(struct et_output *output, uint32_t rank,
                                       struct flp_bytes header, struct flp_error *err)
{
    output->file = output->export->out;
    fputs(output->ranks ? "\n]}," : "{\"" ET_JSON_MARK "\": 1, \"ranks\": [", output->file);
    fprintf(output->file, "\n{\"rank\": %" PRIu32 ", \"metadata\": ", rank);
    const enum flp_status status = write_record(output, ET_MESSAGE_HEADER, header, err);
    fputs(", \"nodes\": [", output->file);
    return status;
}

enum flp_status flp_et_begin_rank(struct et_output *output, uint32_t rank, struct flp_bytes header,
                                  struct flp_error *err)
{
    if (header.size == 0)
        header = flp_bytes_of(PLAIN_HEADER);
    enum flp_status status = output->as_json ? begin_json_rank(output, rank, header, err)
                                             : begin_file(output, rank, err);
    if (status == FLP_OK && !output->as_json)
        status = write_record(output, ET_MESSAGE_HEADER, header, err);
    output->ranks++;
    output->nodes = 0;
    return status;
}

enum flp_status flp_et_write_node(struct et_output *output, const struct et_node *node,
                                  struct flp_error *err)
{
    output->record.size = 0;
    flp_et_put_node(&output->record, node);
    if (output->record.failed)
        return flp_fail_memory(err);
    if (output->as_json)
        fputs(output->nodes ? ",\n  " : "\n  ", output->file);
    output->nodes++;
    return write_record(output, ET_MESSAGE_NODE, flp_buffer_bytes(&output->record), err);
}

static void print_ranks(FILE *out, const char *list)
{
    uint64_t rank;
    putc('[', out);
    for (const char *comma = ""; flp_take_member(&list, &rank); comma = ", ")
        fprintf(out, "%s%" PRIu64, comma, rank);
    putc(']', out);
}

static void print_groups(FILE *out, const struct flp_catalog *catalog)
{
    const size_t prefix = strlen(FLP_FEATURE_GROUP);
    const char *comma = "";
    putc('{', out);
    for (size_t i = 0; i < catalog->metadata.count; i++) {
        const struct flp_pair *pair = &catalog->metadata.at[i];
        if (strncmp(pair->key, FLP_FEATURE_GROUP, prefix) != 0)
            continue;
        fputs(comma, out);
        flp_json_quote(out, pair->key + prefix);
        fputs(": ", out);
        print_ranks(out, pair->value);
        comma = ", ";
    }
    putc('}', out);
}

static void finish_json(const struct et_output *output)
{
    fputs("\n]}]", output->file);
    if (output->with_groups) {
        fputs(",\n\"groups\": ", output->file);
        print_groups(output->file, output->export->catalog);
    }
    fputs("}\n", output->file);
}

static enum flp_status finish_files(struct et_output *output, struct flp_error *err)
{
    struct flp_file_set *parts = output->export->parts;
    end_file(output);
    if (!output->with_groups || !parts)
        return FLP_OK;
    const enum flp_status status = parts->next(parts, ET_GROUPS_ENDING, &output->file, err);
    if (status == FLP_OK) {
        print_groups(output->file, output->export->catalog);
        putc('\n', output->file);
    }
    return status;
}

enum flp_status flp_et_output_finish(struct et_output *output, struct flp_error *err)
{
    if (output->ranks == 0)
        return flp_fail(err, FLP_ERR_FORMAT, "%.256s: the trace has no spans to make nodes of",
                        output->export->path);
    if (!output->as_json)
        return finish_files(output, err);
    finish_json(output);
    return FLP_OK;
}

void flp_et_output_free(struct et_output *output)
{
    if (output->is_packing)
        flp_gzip_abandon(&output->gzip);
    flp_buffer_free(&output->record);
    flp_buffer_free(&output->scratch);
}
