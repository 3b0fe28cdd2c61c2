#include "formats/native/merged.h"

#include "formats/native/emit.h"

static void put_pairs(struct flp_buffer *out, const struct flp_pairs *pairs)
{
    flp_put_varint(out, pairs->count);
    for (size_t i = 0; i < pairs->count; i++) {
        flp_put_sized(out, flp_bytes_of(pairs->at[i].key));
        flp_put_sized(out, flp_bytes_of(pairs->at[i].value));
    }
}

enum flp_status flp_merged_write_head(FILE *out, uint64_t run_count,
                                      const struct flp_pairs *metadata, struct flp_error *err)
{
    flp_native_header_emit(out, FLP_MERGED_MAGIC);
    struct flp_buffer raw = { 0 };
    flp_put_varint(&raw, run_count);
    put_pairs(&raw, metadata);
    const enum flp_status status =
        flp_chunk_pack(out, &(struct flp_chunk){ .type = FLP_CHUNK_MERGE }, &raw, err);
    flp_buffer_free(&raw);
    return status;
}

enum flp_status flp_merged_write_run(FILE *out, uint32_t place, const struct flp_run *run,
                                     uint64_t size, struct flp_error *err)
{
    struct flp_buffer raw = { 0 };
    flp_put_varint(&raw, size);
    flp_put_varint(&raw, run->weight);
    flp_put_varint(&raw, run->is_summary ? FLP_RUN_IS_SUMMARY : 0);
    flp_put_sized(&raw, flp_bytes_of(run->name));
    flp_put_sized(&raw, flp_bytes_of(run->format));
    put_pairs(&raw, &run->metadata);
    const enum flp_status status = flp_chunk_pack(
        out, &(struct flp_chunk){ .type = FLP_CHUNK_RUN, .sequence = place }, &raw, err);
    flp_buffer_free(&raw);
    return status;
}
