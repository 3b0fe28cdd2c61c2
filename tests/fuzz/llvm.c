/* An LLVM profile of any kind. Whatever can be described can be tagged, and keeps its figures. */
#include "formats/llvm/llvm.h"
#include "fuzz/analyses.h"

#include <stdlib.h>

static void check(bool condition)
{
    if (!condition)
        abort();
}

static bool describe(struct flp_bytes file, struct flp_provenance *out, FILE *relabelled)
{
    struct flp_input in;
    check(flp_input_over(&in, file, "input", NULL) == FLP_OK);
    const struct flp_carrier *carrier = flp_llvm_carrier_for(&in);
    const bool ok = carrier && carrier->describe(&in, out, NULL) == FLP_OK;
    flp_input_close(&in);
    if (ok && relabelled) {
        check(flp_pairs_put(&out->metadata, "key", "two\nlines"));
        check(flp_input_over(&in, file, "input", NULL) == FLP_OK);
        check(carrier->relabel(&in, out, relabelled, NULL) == FLP_OK);
        flp_input_close(&in);
    }
    return ok;
}

static void check_same(const struct flp_provenance *a, const struct flp_provenance *b,
                       const char *key)
{
    const char *one = flp_pairs_get(&a->metadata, key), *other = flp_pairs_get(&b->metadata, key);
    check(one && other ? strcmp(one, other) == 0 : one == other);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct flp_provenance before = { 0 }, after = { 0 };
    char *tagged = NULL;
    size_t tagged_size = 0;
    FILE *out = open_memstream(&tagged, &tagged_size);
    check(out);
    const bool is_profile = describe((struct flp_bytes){ data, size }, &before, out);
    check(fclose(out) == 0);
    if (is_profile) {
        check(describe((struct flp_bytes){ (const uint8_t *)tagged, tagged_size }, &after, NULL));
        check(after.runs.count == before.runs.count);
        check_same(&before, &after, "key");
        check_same(&before, &after, FLP_LLVM_FUNCTIONS);
        check_same(&before, &after, FLP_LLVM_TOTAL);
    }
    flp_provenance_free(&before);
    flp_provenance_free(&after);
    free(tagged);
    return 0;
}
