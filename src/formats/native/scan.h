/* Finds the intact chunks of an input, and opens them. FLP_ERR_FORMAT from these functions means
 * "this chunk is bad", and carries no message. */
#ifndef FLP_FORMATS_NATIVE_SCAN_H
#define FLP_FORMATS_NATIVE_SCAN_H

#include "formats/input.h"
#include "formats/native/chunk.h"

bool flp_native_starts_with(struct flp_input *in, const char *magic);

/* Moves past a file's header, unless it is damaged. Refuses a later version of the format. */
enum flp_status flp_native_take_header(struct flp_input *in, const char *magic, bool *is_intact,
                                       struct flp_error *err);

bool flp_chunk_is_plausible(const struct flp_chunk *chunk);

/* Moves to the next intact chunk header, or to the end of the input. FLP_ERR_DAMAGED if neither
 * comes within the limit. */
enum flp_status flp_chunk_find(struct flp_input *in, struct flp_chunk *chunk, bool *found,
                               struct flp_error *err);

/* The payload of the chunk that was found. Of a bad one, as much as there is. */
enum flp_status flp_chunk_peek(struct flp_input *in, const struct flp_chunk *chunk,
                               struct flp_bytes *stored, struct flp_error *err);

static inline void flp_chunk_skip(struct flp_input *in, struct flp_bytes stored)
{
    flp_input_skip(in, FLP_CHUNK_HEADER_BYTES + stored.size);
}

/* Events pass through, but tables are kept, so a few bytes of them could fill any memory. `kept`
 * is what the file has added up to the end of `chunk`, at which the input stands. */
enum flp_status flp_chunk_check_kept(const struct flp_input *in, const struct flp_chunk *chunk,
                                     uint64_t kept, struct flp_error *err);

/* A zeroed one is ready. */
struct flp_unpacker {
    struct ZSTD_DCtx_s *decompressor;
    struct flp_buffer payload; /* of the latest chunk */
};

enum flp_status flp_chunk_unpack(struct flp_unpacker *unpacker, const struct flp_chunk *chunk,
                                 struct flp_bytes stored, struct flp_error *err);

void flp_unpacker_free(struct flp_unpacker *unpacker);

#endif
