#include "cli/merge/spool.h"

#include "analysis/digest/pool.h"
#include "cli/common/output.h"
#include "formats/native/exporter.h"
#include "model/digest_schema.h"

#include <unistd.h>

/* The owner of `out` checks it for errors. */
static bool copy_bytes(FILE *from, uint64_t offset, uint64_t size, FILE *out)
{
    for (uint64_t done = 0; done < size && !ferror(out);) {
        char block[64 << 10];
        const ssize_t got =
            pread(fileno(from), block, FLP_MIN(sizeof block, size - done), (off_t)(offset + done));
        if (got <= 0)
            return false;
        fwrite(block, 1, (size_t)got, out);
        done += (uint64_t)got;
    }
    return true;
}

static uint64_t size_of(FILE *file)
{
    return (uint64_t)lseek(fileno(file), 0, SEEK_END);
}

static enum flp_status append_copy(struct cli_spool *spool, FILE *copy, struct flp_error *err)
{
    return copy_bytes(copy, 0, size_of(copy), spool->file) && fflush(spool->file) == 0 &&
                   !ferror(spool->file)
               ? FLP_OK
               : flp_fail_errno(err, "%.256s: cannot write", spool->output);
}

/* The metadata stands in the run's own chunk. */
static enum flp_status write_sums(struct cli_spool *spool, const struct flp_catalog *catalog,
                                  struct flp_error *err)
{
    struct flp_catalog bare = *catalog;
    bare.metadata = (struct flp_pairs){ 0 };
    const struct flp_export export = { .out = spool->file,
                                       .path = spool->output,
                                       .catalog = &bare };
    struct flp_writer *writer = flp_native_exporter.open(&export);
    if (!writer)
        return flp_fail_memory(err);
    const enum flp_status status = writer->finish(writer, err);
    writer->free(writer);
    return status;
}

/* A pool of one run keeps only the tracks that its digest names. A summary has been through one. */
static enum flp_status write_summary(struct cli_spool *spool, const struct cli_digested_run *taken,
                                     struct flp_error *err)
{
    if (taken->run->is_summary)
        return write_sums(spool, taken->catalog, err);
    struct flp_catalog catalog;
    enum flp_status status = flp_catalog_init(&catalog, err);
    struct flp_pool *pool = status == FLP_OK ? flp_pool_new(&catalog) : NULL;
    status = pool ? flp_pool_add(pool, &(struct flp_run){ .weight = 1 }, taken->catalog,
                                 taken->digest, err)
                  : flp_fail_memory(err);
    if (status == FLP_OK)
        status = flp_pool_finish(pool, err);
    if (status == FLP_OK)
        status = write_sums(spool, &catalog, err);
    flp_pool_free(pool);
    flp_catalog_free(&catalog);
    return status;
}

static int take(struct cli_runs *self, const struct cli_digested_run *taken)
{
    struct cli_spool *spool = (struct cli_spool *)self;
    const struct flp_run *run = taken->run;
    const uint64_t start = size_of(spool->file);
    struct flp_error err;
    if ((taken->copy ? append_copy(spool, taken->copy, &err) : write_summary(spool, taken, &err)) !=
        FLP_OK)
        return cli_fail("%s", err.message);
    struct cli_spooled_run *kept = flp_array_push(&spool->kept);
    if (!kept || !flp_run_copy(&kept->run, run))
        return cli_fail_memory();
    kept->run.is_summary = !taken->copy;
    kept->largest_sum = flp_multiply_saturating(flp_digest_largest_sum(taken->digest), run->weight);
    kept->offset = start;
    kept->size = size_of(spool->file) - start;
    return CLI_GO_ON;
}

int cli_spool_open(struct cli_spool *spool, const char *output, bool summary_only)
{
    *spool = (struct cli_spool){
        .runs = { .take = take,
                  .request.with_causes = summary_only,
                  .copies_beside = summary_only ? NULL : output },
        .file = cli_output_scratch(output),
        .output = output,
    };
    return spool->file ? CLI_GO_ON : cli_fail("%s: cannot create: %m", output);
}

enum flp_status cli_spool_copy(const struct cli_spool *spool, const struct cli_spooled_run *run,
                               uint32_t place, FILE *out, struct flp_error *err)
{
    const enum flp_status status = flp_merged_write_run(out, place, &run->run, run->size, err);
    return status != FLP_OK || copy_bytes(spool->file, run->offset, run->size, out)
               ? status
               : flp_fail_errno(err, "%.256s: cannot read back its draft", spool->output);
}

void cli_spool_free(struct cli_spool *spool)
{
    if (spool->file)
        fclose(spool->file);
    for (size_t i = 0; i < spool->kept.count; i++)
        flp_run_free(&spool->kept.at[i].run);
    free(spool->kept.at);
}
