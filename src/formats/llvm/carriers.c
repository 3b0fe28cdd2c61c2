/* Describes and relabels a profile of any kind, from what the walk through it has found. */
#include "formats/llvm/label.h"
#include "formats/llvm/llvm.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_FILE_BYTES ((size_t)UINT32_MAX)

/* The profile is a view into the input. free() releases `sites.at`, even after a failure. */
static enum flp_status load(struct flp_llvm_profile *profile, const struct flp_llvm_layout *layout,
                            struct flp_input *in, struct flp_error *err)
{
    *profile = (struct flp_llvm_profile){ .path = in->path, .err = err };
    in->has_no_lines = true;
    const enum flp_status status =
        flp_input_peek_rest(in, MAX_FILE_BYTES, "an LLVM profile", &profile->file, err);
    if (status != FLP_OK)
        return status;
    if (in->broken)
        return flp_llvm_damaged(profile, profile->file.data + profile->file.size,
                                "the compression");
    return layout->walk(profile);
}

/* ---- Describing ---- */

static bool put_count(struct flp_pairs *out, const char *key, uint64_t count)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, count);
    return flp_pairs_put(out, key, text);
}

static bool put_kind(struct flp_pairs *out, const struct flp_llvm_profile *profile)
{
    static const struct {
        const char *key;
        uint64_t flag;
    } rare[] = {
        { FLP_LLVM_LOOP_ENTRIES, FLP_LLVM_HAS_LOOP_ENTRIES },
        { FLP_LLVM_CONTEXT_SENSITIVE, FLP_LLVM_HAS_CONTEXTS },
        { FLP_LLVM_BYTE_COVERAGE, FLP_LLVM_HAS_BYTE_COUNTERS },
    };
    const bool is_ir = profile->flags & FLP_LLVM_IS_IR;
    bool ok = (!profile->version || put_count(out, FLP_LLVM_VERSION, profile->version)) &&
              flp_pairs_put(out, FLP_LLVM_LEVEL, is_ir ? "IR" : "Front-end") &&
              (!is_ir || put_count(out, FLP_LLVM_ENTRY_FIRST,
                                   (profile->flags & FLP_LLVM_HAS_ENTRY_FIRST) != 0));
    for (size_t i = 0; ok && i < FLP_COUNT(rare); i++)
        ok = !(profile->flags & rare[i].flag) || put_count(out, rare[i].key, 1);
    return ok;
}

static bool put_totals(struct flp_pairs *out, const struct flp_llvm_totals *totals)
{
    return put_count(out, FLP_LLVM_FUNCTIONS, totals->functions) &&
           put_count(out, FLP_LLVM_MAX_FUNCTION, totals->max_function) &&
           put_count(out, FLP_LLVM_MAX_INTERNAL, totals->max_internal) &&
           put_count(out, FLP_LLVM_BLOCKS, totals->blocks) &&
           (totals->count == UINT64_MAX || put_count(out, FLP_LLVM_TOTAL, totals->count));
}

static bool put_derived(struct flp_pairs *out, const struct flp_llvm_profile *profile)
{
    return put_kind(out, profile) && (profile->lacks_records || put_totals(out, &profile->totals));
}

static enum flp_status read_label(const struct flp_llvm_profile *profile,
                                  const struct flp_llvm_site *site, struct flp_provenance *out)
{
    const enum flp_status status = site->size ? flp_llvm_label_read(site->json, out) : FLP_OK;
    if (status == FLP_ERR_DAMAGED)
        return flp_llvm_damaged(profile, profile->file.data + site->start, "the stored metadata");
    return status == FLP_OK ? FLP_OK : flp_fail_memory(profile->err);
}

static enum flp_status read_part(const struct flp_llvm_profile *profile,
                                 const struct flp_llvm_site *site, size_t number,
                                 const char *format, struct flp_provenance *out)
{
    char name[32];
    snprintf(name, sizeof name, "part %zu", number);
    struct flp_provenance part = { 0 };
    enum flp_status status = read_label(profile, site, &part);
    part.format = format;
    if (status == FLP_OK && !flp_provenance_take_runs(out, &part, name, 1))
        status = flp_fail_memory(profile->err);
    flp_provenance_free(&part);
    return status;
}

/* Labelled files that were joined end to end are the runs of the whole. */
static enum flp_status read_labels(const struct flp_llvm_profile *profile, const char *format,
                                   struct flp_provenance *out)
{
    size_t labels = 0, parts = 0;
    for (size_t i = 0; i < profile->sites.count; i++)
        labels += profile->sites.at[i].size > 0;
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < profile->sites.count; i++) {
        const struct flp_llvm_site *site = &profile->sites.at[i];
        if (site->size)
            status = labels == 1 ? read_label(profile, site, out)
                                 : read_part(profile, site, ++parts, format, out);
    }
    return status;
}

/* The totals of a part of a profile would be wrong, so a damaged one has none. */
static enum flp_status describe(const char *format, const struct flp_llvm_layout *layout,
                                struct flp_input *in, struct flp_provenance *out,
                                struct flp_error *err)
{
    struct flp_llvm_profile profile;
    enum flp_status status = load(&profile, layout, in, err);
    if (status == FLP_OK || status == FLP_ERR_DAMAGED) {
        const enum flp_status labelled = read_labels(&profile, format, out);
        if (status == FLP_OK && !put_derived(&out->metadata, &profile))
            status = flp_fail_memory(err);
        else if (labelled != FLP_OK)
            status = labelled;
    }
    out->format = format;
    free(profile.sites.at);
    return status;
}

const char *flp_llvm_clash(const struct flp_pairs *one, const struct flp_pairs *other)
{
    static const char *const keys[] = { FLP_LLVM_LEVEL, FLP_LLVM_ENTRY_FIRST, FLP_LLVM_LOOP_ENTRIES,
                                        FLP_LLVM_BYTE_COVERAGE };
    for (size_t i = 0; i < FLP_COUNT(keys); i++) {
        const char *a = flp_pairs_get(one, keys[i]), *b = flp_pairs_get(other, keys[i]);
        if (a && b ? strcmp(a, b) != 0 : a != b)
            return keys[i];
    }
    return NULL;
}

/* ---- Relabelling ---- */

/* A pair that would vanish is refused. */
static enum flp_status check_derived(const struct flp_llvm_profile *profile,
                                     const struct flp_pairs *wanted)
{
    struct flp_pairs derived = { 0 };
    enum flp_status status =
        put_derived(&derived, profile) ? FLP_OK : flp_fail_memory(profile->err);
    for (size_t i = 0; status == FLP_OK && i < wanted->count; i++) {
        const struct flp_pair *pair = &wanted->at[i];
        const char *value = flp_pairs_get(&derived, pair->key);
        if (flp_llvm_is_derived(pair->key) && (!value || strcmp(value, pair->value) != 0))
            status = flp_fail(profile->err, FLP_ERR_ARGUMENT,
                              "%.256s: %s is worked out from the profile, and cannot be set",
                              profile->path, pair->key);
    }
    flp_pairs_free(&derived);
    return status;
}

static void copy_range(const struct flp_llvm_profile *profile, size_t from, size_t to, FILE *out)
{
    fwrite(profile->file.data + from, 1, to - from, out);
}

/* Puts `label` into the first site, and empties the others. */
static void copy_with(const struct flp_llvm_profile *profile, struct flp_bytes label, FILE *out)
{
    size_t done = 0;
    for (size_t i = 0; i < profile->sites.count; i++, label.size = 0) {
        const struct flp_llvm_site *site = &profile->sites.at[i];
        if (site->counted_at) {
            uint8_t size[sizeof(uint64_t)];
            flp_store_le64(size, flp_load_le64(profile->file.data + site->counted_at) - site->size +
                                     label.size);
            copy_range(profile, done, site->counted_at, out);
            fwrite(size, 1, sizeof size, out);
            done = site->counted_at + sizeof size;
        }
        copy_range(profile, done, site->start, out);
        if (label.size)
            fwrite(label.data, 1, label.size, out);
        done = site->start + site->size;
    }
    copy_range(profile, done, profile->file.size, out);
}

static enum flp_status write_labelled(const struct flp_llvm_profile *profile,
                                      const struct flp_llvm_layout *layout,
                                      const struct flp_provenance *provenance, FILE *out)
{
    char *json = flp_llvm_label_write(provenance);
    struct flp_buffer label = { 0 };
    if (json && json[0])
        layout->wrap(&label, flp_bytes_of(json));
    const bool ok = json && !label.failed;
    if (ok)
        copy_with(profile, flp_buffer_bytes(&label), out);
    flp_buffer_free(&label);
    free(json);
    return ok ? FLP_OK : flp_fail_memory(profile->err);
}

static enum flp_status relabel(const struct flp_llvm_layout *layout, struct flp_input *in,
                               const struct flp_provenance *provenance, FILE *out,
                               struct flp_error *err)
{
    struct flp_llvm_profile profile;
    enum flp_status status = load(&profile, layout, in, err);
    if (status == FLP_OK)
        status = check_derived(&profile, &provenance->metadata);
    if (status == FLP_OK)
        status = write_labelled(&profile, layout, provenance, out);
    free(profile.sites.at);
    return status;
}

/* ---- The three kinds ---- */

static enum flp_status describe_raw(struct flp_input *in, struct flp_provenance *out,
                                    struct flp_error *err)
{
    return describe(flp_profraw_carrier.name, &flp_profraw_layout, in, out, err);
}

static enum flp_status describe_indexed(struct flp_input *in, struct flp_provenance *out,
                                        struct flp_error *err)
{
    return describe(flp_profdata_carrier.name, &flp_profdata_layout, in, out, err);
}

static enum flp_status describe_text(struct flp_input *in, struct flp_provenance *out,
                                     struct flp_error *err)
{
    return describe(flp_proftext_carrier.name, &flp_proftext_layout, in, out, err);
}

static enum flp_status relabel_raw(struct flp_input *in, const struct flp_provenance *provenance,
                                   FILE *out, struct flp_error *err)
{
    if (flp_profraw_is_pooled(in->path))
        return flp_fail(err, FLP_ERR_ARGUMENT,
                        "%.256s: by its name, the program merges each run into it (%%m in "
                        "LLVM_PROFILE_FILE), and a tag would ruin the next; tag a copy under "
                        "another name, or use `flowprof merge --metadata`",
                        in->path);
    return relabel(&flp_profraw_layout, in, provenance, out, err);
}

static enum flp_status relabel_indexed(struct flp_input *in,
                                       const struct flp_provenance *provenance, FILE *out,
                                       struct flp_error *err)
{
    return relabel(&flp_profdata_layout, in, provenance, out, err);
}

static enum flp_status relabel_text(struct flp_input *in, const struct flp_provenance *provenance,
                                    FILE *out, struct flp_error *err)
{
    return relabel(&flp_proftext_layout, in, provenance, out, err);
}

const struct flp_carrier flp_profraw_carrier = { "profraw", flp_profraw_recognizes, describe_raw,
                                                 relabel_raw };
const struct flp_carrier flp_profdata_carrier = { "profdata", flp_profdata_recognizes,
                                                  describe_indexed, relabel_indexed };
const struct flp_carrier flp_proftext_carrier = { "proftext", flp_proftext_recognizes,
                                                  describe_text, relabel_text };

const struct flp_carrier *flp_llvm_carrier_for(struct flp_input *in)
{
    static const struct flp_carrier *const kinds[] = { &flp_profraw_carrier, &flp_profdata_carrier,
                                                       &flp_proftext_carrier };
    for (size_t i = 0; i < FLP_COUNT(kinds); i++)
        if (kinds[i]->recognizes(in))
            return kinds[i];
    return NULL;
}
