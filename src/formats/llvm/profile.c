#include "formats/llvm/profile.h"

#include <inttypes.h>

#define CONTEXT_HASH_BIT (UINT64_C(1) << 60)

/* An entry count from here up marks a function as warm or hot, and counts nothing. */
#define FIRST_PSEUDO_COUNT (UINT64_MAX - 1)

/* A front end's hash may have the bit by chance. */
void flp_llvm_add_function(struct flp_llvm_profile *profile, uint64_t hash)
{
    const bool is_context = (profile->flags & FLP_LLVM_IS_IR) && (hash & CONTEXT_HASH_BIT);
    profile->place = is_context ? FLP_LLVM_LEFT_OUT : FLP_LLVM_AT_ENTRY;
}

void flp_llvm_add_counter(struct flp_llvm_profile *profile, uint64_t count)
{
    struct flp_llvm_totals *totals = &profile->totals;
    if (profile->place == FLP_LLVM_AT_ENTRY && count >= FIRST_PSEUDO_COUNT)
        profile->place = FLP_LLVM_LEFT_OUT;
    if (profile->place == FLP_LLVM_LEFT_OUT)
        return;
    if (profile->place == FLP_LLVM_AT_ENTRY) {
        totals->functions++;
        totals->max_function = FLP_MAX(totals->max_function, count);
    } else {
        totals->max_internal = FLP_MAX(totals->max_internal, count);
    }
    totals->blocks++;
    totals->count = flp_add_saturating(totals->count, count);
    profile->place = FLP_LLVM_INSIDE;
}

enum flp_status flp_llvm_add_site(struct flp_llvm_profile *profile, struct flp_llvm_site site)
{
    struct flp_llvm_site *added = flp_array_push(&profile->sites);
    if (!added)
        return flp_fail_memory(profile->err);
    *added = site;
    return FLP_OK;
}

enum flp_status flp_llvm_set_version(struct flp_llvm_profile *profile, uint64_t word,
                                     uint32_t oldest, uint32_t newest)
{
    const uint32_t version = (uint32_t)word;
    if (version < oldest || version > newest)
        return flp_fail(profile->err, FLP_ERR_UNSUPPORTED,
                        "%.256s: an LLVM profile in version %" PRIu32
                        " of its format; flowprof reads versions %" PRIu32 " to %" PRIu32,
                        profile->path, version, oldest, newest);
    profile->version = version;
    profile->flags = word - version;
    return FLP_OK;
}

enum flp_status flp_llvm_damaged(const struct flp_llvm_profile *profile, const uint8_t *at,
                                 const char *what)
{
    return flp_fail_at(profile->err, FLP_ERR_DAMAGED, profile->path,
                       (uint64_t)(at - profile->file.data), "%s is damaged or cut short", what);
}

uint64_t flp_llvm_peek_magic(struct flp_input *in)
{
    struct flp_bytes start;
    if (flp_input_peek(in, sizeof(uint64_t), &start, NULL) != FLP_OK)
        return 0;
    struct flp_cursor cursor = flp_cursor_over(start);
    return flp_llvm_take_u64(&cursor);
}

/* It begins with a u32 size that includes those first eight bytes. */
void flp_llvm_skip_values(struct flp_cursor *cursor)
{
    const uint64_t size = (uint32_t)flp_llvm_take_u64(cursor);
    flp_take_bytes(cursor, size - sizeof(uint64_t));
}
