/* A merged .flowprof file: separate runs, each a whole plain file behind a chunk that says where it
 * came from. No id is shared, so nothing can cross between them. */
#ifndef FLP_FORMATS_NATIVE_MERGED_H
#define FLP_FORMATS_NATIVE_MERGED_H

#include "formats/format.h"
#include "formats/native/scan.h"

extern const struct flp_carrier flp_merged_carrier;

bool flp_merged_recognizes(struct flp_input *in);

struct flp_merged_reader {
    struct flp_pairs metadata; /* the file's own */
    uint64_t count;            /* of its runs; 0 if damage hides it */
    uint64_t place;            /* of the present run, from 1 */

    struct flp_input *in;
    struct flp_unpacker unpacker;
    uint64_t end; /* of the present run */
    uint64_t found;
    uint64_t kept_bytes; /* the names and metadata of its runs, which a caller may gather */
    bool is_read;        /* the present run */
};

/* Free the reader even after a failure. */
enum flp_status flp_merged_open(struct flp_merged_reader *reader, struct flp_input *in,
                                struct flp_error *err);

/* Moves on to the next run and fills a zeroed `run`, which the caller frees either way. After the
 * last one its name stays NULL, with FLP_ERR_DAMAGED if any was missing. */
enum flp_status flp_merged_next(struct flp_merged_reader *reader, struct flp_run *run,
                                struct flp_error *err);

/* Reads that run into an empty catalog: its events, or else its digest, which any damage voids. */
enum flp_status flp_merged_read_run(struct flp_merged_reader *reader, const struct flp_run *run,
                                    struct flp_catalog *catalog, struct flp_consumer *out,
                                    struct flp_error *err);

void flp_merged_free(struct flp_merged_reader *reader);

/* The head comes first. Behind each run's chunk its caller puts the `size` bytes of a plain file.
 * The owner of `out` checks it for errors. */
enum flp_status flp_merged_write_head(FILE *out, uint64_t run_count,
                                      const struct flp_pairs *metadata, struct flp_error *err);
enum flp_status flp_merged_write_run(FILE *out, uint32_t place, const struct flp_run *run,
                                     uint64_t size, struct flp_error *err);

#endif
