/* The frame of a .flowprof file: its header and its chunks. docs/format.md is the specification. */
#ifndef FLP_FORMATS_NATIVE_CHUNK_H
#define FLP_FORMATS_NATIVE_CHUNK_H

#include "base/bytes.h"

#define FLP_NATIVE_MAGIC "\211FLOWP\r\n"
#define FLP_MERGED_MAGIC "\211FLOWM\r\n"
#define FLP_NATIVE_MAGIC_BYTES 8
#define FLP_NATIVE_HEADER_BYTES 16
#define FLP_NATIVE_VERSION 1
#define FLP_NATIVE_COMPRESSION_LEVEL 1

#define FLP_CHUNK_SYNC "\211FLC"
#define FLP_CHUNK_SYNC_BYTES 4
#define FLP_CHUNK_HEADER_BYTES 48
#define FLP_CHUNK_MAX_BYTES (UINT32_C(64) << 20)

#define FLP_CHUNK_TAG(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)
enum flp_chunk_type {
    FLP_CHUNK_NAMES = FLP_CHUNK_TAG('N', 'A', 'M', 'E'),
    FLP_CHUNK_TRACKS = FLP_CHUNK_TAG('T', 'R', 'A', 'K'),
    FLP_CHUNK_METADATA = FLP_CHUNK_TAG('M', 'E', 'T', 'A'),
    FLP_CHUNK_HISTOGRAMS = FLP_CHUNK_TAG('H', 'I', 'S', 'T'),
    FLP_CHUNK_EVENTS = FLP_CHUNK_TAG('E', 'V', 'T', 'S'),
    FLP_CHUNK_PART = FLP_CHUNK_TAG('P', 'A', 'R', 'T'),
    FLP_CHUNK_DONE = FLP_CHUNK_TAG('D', 'O', 'N', 'E'),
    /* only in merged files */
    FLP_CHUNK_MERGE = FLP_CHUNK_TAG('M', 'R', 'G', 'E'),
    FLP_CHUNK_RUN = FLP_CHUNK_TAG('R', 'U', 'N', ' '),
    FLP_CHUNK_SUMS = FLP_CHUNK_TAG('S', 'U', 'M', 'M'),
};

enum flp_run_flag { FLP_RUN_IS_SUMMARY = 1 };

struct flp_chunk {
    uint32_t type; /* enum flp_chunk_type */
    uint32_t sequence;
    uint32_t stored_size, raw_size;
    int64_t start, watermark; /* its events lie between the two, and none later before the second */
    uint64_t checksum;        /* of the stored payload */
};

/* A file's place in a recording that was written in several. */
struct flp_native_part {
    uint64_t recording; /* the same in all its files; 0 if there is only one */
    uint64_t number;    /* from 0 */
};

uint64_t flp_native_checksum(struct flp_bytes bytes);

void flp_native_header_store(uint8_t out[FLP_NATIVE_HEADER_BYTES], const char *magic);

/* False if the header is damaged. */
bool flp_native_header_load(const uint8_t in[FLP_NATIVE_HEADER_BYTES], const char *magic,
                            uint32_t *version);

void flp_chunk_store(uint8_t out[FLP_CHUNK_HEADER_BYTES], const struct flp_chunk *chunk);

/* False if this is not an intact chunk header. */
bool flp_chunk_load(const uint8_t in[FLP_CHUNK_HEADER_BYTES], struct flp_chunk *chunk);

bool flp_chunk_is_intact(const struct flp_chunk *chunk, struct flp_bytes stored);

#endif
