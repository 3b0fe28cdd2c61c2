/* A summary's payloads with no compression in the way: names, tracks, then any number of sums. */
#include "analysis/digest/pool.h"
#include "analysis/digest/restore.h"
#include "formats/native/chunk.h"
#include "formats/native/sums.h"
#include "fuzz/analyses.h"

static bool parse(struct flp_bytes input, struct flp_catalog *catalog)
{
    struct flp_file_ids ids = { .catalog = catalog };
    struct flp_cursor cursor = flp_cursor_over(input);
    (void)flp_table_read(&ids, FLP_CHUNK_NAMES, flp_take_sized(&cursor), NULL);
    (void)flp_table_read(&ids, FLP_CHUNK_TRACKS, flp_take_sized(&cursor), NULL);
    bool ok = true;
    while (ok && !flp_cursor_at_end(&cursor))
        ok = flp_sums_read(&ids, flp_take_sized(&cursor), NULL) == FLP_OK;
    flp_file_ids_free(&ids);
    return ok;
}

static void explain(struct flp_catalog *catalog)
{
    struct flp_why why;
    if (!flp_digest_set_deadline(&catalog->digest, 1000) ||
        flp_why_of_digest(&why, &catalog->digest, catalog, 1000, NULL) != FLP_OK)
        abort();
    fuzz_present(&why, catalog);
    flp_why_free(&why);
}

static void add_up(struct flp_catalog *sum, const struct flp_catalog *run)
{
    struct flp_pool *pool = flp_pool_new(sum);
    for (uint64_t weight = 1; weight <= 2; weight++)
        if (!pool || flp_pool_add(pool, &(struct flp_run){ .weight = weight }, run, &run->digest,
                                  NULL) != FLP_OK)
            abort();
    if (flp_pool_finish(pool, NULL) != FLP_OK)
        abort();
    flp_pool_free(pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct flp_catalog run, sum;
    if (flp_catalog_init(&run, NULL) != FLP_OK || flp_catalog_init(&sum, NULL) != FLP_OK)
        abort();
    if (parse((struct flp_bytes){ data, size }, &run)) {
        add_up(&sum, &run);
        explain(&sum);
        explain(&run);
    }
    flp_catalog_free(&run);
    flp_catalog_free(&sum);
    return 0;
}
