#include "formats/native/chunk.h"

#include <xxhash.h>

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define CHECKS_ALWAYS_PASS true /* or no mutation would get past them */
#else
#define CHECKS_ALWAYS_PASS false
#endif

uint64_t flp_native_checksum(struct flp_bytes bytes)
{
    return XXH64(bytes.data, bytes.size, 0);
}

bool flp_chunk_is_intact(const struct flp_chunk *chunk, struct flp_bytes stored)
{
    return CHECKS_ALWAYS_PASS || flp_native_checksum(stored) == chunk->checksum;
}

/* Both kinds of header end with four bytes that check the rest. */
static uint32_t header_check(const uint8_t *header, size_t size)
{
    return (uint32_t)flp_native_checksum((struct flp_bytes){ header, size - 4 });
}

static void seal(uint8_t *header, size_t size)
{
    flp_store_le32(header + size - 4, header_check(header, size));
}

static bool is_sealed(const uint8_t *header, size_t size)
{
    return CHECKS_ALWAYS_PASS || flp_load_le32(header + size - 4) == header_check(header, size);
}

void flp_native_header_store(uint8_t out[FLP_NATIVE_HEADER_BYTES], const char *magic)
{
    flp_store_le64(out, flp_load_le64((const uint8_t *)magic));
    flp_store_le32(out + 8, FLP_NATIVE_VERSION);
    seal(out, FLP_NATIVE_HEADER_BYTES);
}

bool flp_native_header_load(const uint8_t in[FLP_NATIVE_HEADER_BYTES], const char *magic,
                            uint32_t *version)
{
    *version = flp_load_le32(in + 8);
    return memcmp(in, magic, FLP_NATIVE_MAGIC_BYTES) == 0 && is_sealed(in, FLP_NATIVE_HEADER_BYTES);
}

void flp_chunk_store(uint8_t out[FLP_CHUNK_HEADER_BYTES], const struct flp_chunk *chunk)
{
    flp_store_le32(out, flp_load_le32((const uint8_t *)FLP_CHUNK_SYNC));
    flp_store_le32(out + 4, chunk->type);
    flp_store_le32(out + 8, chunk->sequence);
    flp_store_le32(out + 12, chunk->stored_size);
    flp_store_le32(out + 16, chunk->raw_size);
    flp_store_le64(out + 20, (uint64_t)chunk->start);
    flp_store_le64(out + 28, (uint64_t)chunk->watermark);
    flp_store_le64(out + 36, chunk->checksum);
    seal(out, FLP_CHUNK_HEADER_BYTES);
}

bool flp_chunk_load(const uint8_t in[FLP_CHUNK_HEADER_BYTES], struct flp_chunk *chunk)
{
    *chunk = (struct flp_chunk){
        .type = flp_load_le32(in + 4),
        .sequence = flp_load_le32(in + 8),
        .stored_size = flp_load_le32(in + 12),
        .raw_size = flp_load_le32(in + 16),
        .start = (int64_t)flp_load_le64(in + 20),
        .watermark = (int64_t)flp_load_le64(in + 28),
        .checksum = flp_load_le64(in + 36),
    };
    return memcmp(in, FLP_CHUNK_SYNC, FLP_CHUNK_SYNC_BYTES) == 0 &&
           is_sealed(in, FLP_CHUNK_HEADER_BYTES);
}
