/* .profraw: what a program writes, as one or more profiles in a row. LLVM takes anything appended
 * for another header, so a label goes at the end of the padding that follows the counters. */
#include "base/pattern.h"
#include "formats/llvm/label.h"

#define MAGIC UINT64_C(0xff6c70726f667281)
#define MAGIC_32_BIT UINT64_C(0xff6c70726f665281)
#define OLDEST 8
#define NEWEST 10

#define WORD sizeof(uint64_t)
#define VTABLE_BYTES 24

/* Offsets in a function's record, by version. */
enum { HASH_AT = 8, COUNTERS_AT = 16 };
static const struct record_shape {
    size_t size, count_at, value_kinds; /* a u16 of value sites for each kind follows the count */
} shapes[NEWEST - OLDEST + 1] = { { 48, 40, 2 }, { 64, 48, 2 }, { 64, 48, 3 } };

struct header {
    uint64_t ids_size, records, padding_before, counters, padding_after;
    uint64_t bitmap_size, bitmap_padding, names_size, counters_delta, vtables, vtable_names_size;
    size_t padding_after_at;
};

struct sections {
    struct flp_bytes records, counters, padding;
};

static bool is_foreign(uint64_t magic)
{
    return magic == MAGIC_32_BIT || magic == __builtin_bswap64(MAGIC) ||
           magic == __builtin_bswap64(MAGIC_32_BIT);
}

/* A program that crashes leaves an empty one. */
bool flp_profraw_recognizes(struct flp_input *in)
{
    const uint64_t magic = flp_llvm_peek_magic(in);
    struct flp_bytes start;
    return magic == MAGIC || is_foreign(magic) ||
           (flp_input_peek(in, 1, &start, NULL) == FLP_OK && start.size == 0 &&
            flp_pattern_fits("*.profraw", in->path));
}

/* %m becomes a 64-bit signature in decimal, an underscore and a place in the pool. */
bool flp_profraw_is_pooled(const char *path)
{
    enum { FEWEST_DIGITS = 15 }; /* more than a date and time have */
    const char *slash = strrchr(path, '/');
    size_t digits = 0;
    for (const char *at = slash ? slash + 1 : path; *at; at++) {
        if (digits >= FEWEST_DIGITS && at[0] == '_' && at[1] >= '0' && at[1] <= '9')
            return true;
        digits = *at >= '0' && *at <= '9' ? digits + 1 : 0;
    }
    return false;
}

static size_t counter_size(const struct flp_llvm_profile *profile)
{
    return profile->flags & FLP_LLVM_HAS_BYTE_COUNTERS ? 1 : WORD;
}

/* What follows the version. */
static struct header take_header(const struct flp_llvm_profile *profile, struct flp_cursor *cursor)
{
    struct header header = { 0 };
    header.ids_size = flp_llvm_take_u64(cursor);
    header.records = flp_llvm_take_u64(cursor);
    header.padding_before = flp_llvm_take_u64(cursor);
    header.counters = flp_llvm_take_u64(cursor);
    header.padding_after_at = (size_t)(cursor->at - profile->file.data);
    header.padding_after = flp_llvm_take_u64(cursor);
    if (profile->version >= 9) {
        header.bitmap_size = flp_llvm_take_u64(cursor);
        header.bitmap_padding = flp_llvm_take_u64(cursor);
    }
    header.names_size = flp_llvm_take_u64(cursor);
    header.counters_delta = flp_llvm_take_u64(cursor);
    flp_llvm_take_array(cursor, profile->version >= 9 ? 2 : 1, WORD); /* the other deltas */
    if (profile->version >= 10) {
        header.vtables = flp_llvm_take_u64(cursor);
        header.vtable_names_size = flp_llvm_take_u64(cursor);
    }
    flp_llvm_take_u64(cursor); /* the last value kind */
    return header;
}

static void skip_padded(struct flp_cursor *cursor, uint64_t size)
{
    flp_take_bytes(cursor, size);
    flp_take_bytes(cursor, (0 - size) % WORD);
}

/* Stops at the value profiles. */
static struct sections take_sections(const struct flp_llvm_profile *profile,
                                     const struct header *header, struct flp_cursor *cursor)
{
    struct sections sections;
    flp_take_bytes(cursor, header->ids_size);
    sections.records =
        flp_llvm_take_array(cursor, header->records, shapes[profile->version - OLDEST].size);
    flp_take_bytes(cursor, header->padding_before);
    sections.counters = flp_llvm_take_array(cursor, header->counters, counter_size(profile));
    sections.padding = flp_take_bytes(cursor, header->padding_after);
    flp_take_bytes(cursor, header->bitmap_size);
    flp_take_bytes(cursor, header->bitmap_padding);
    skip_padded(cursor, header->names_size);
    flp_llvm_take_array(cursor, header->vtables, VTABLE_BYTES);
    skip_padded(cursor, header->vtable_names_size);
    return sections;
}

/* A one-byte counter is cleared when its block runs. */
static void add_counters(struct flp_llvm_profile *profile, struct flp_bytes counters)
{
    const size_t size = counter_size(profile);
    for (size_t at = profile->flags & FLP_LLVM_HAS_TIMESTAMPS ? WORD : 0; at < counters.size;
         at += size)
        flp_llvm_add_counter(profile, size == 1 ? counters.data[at] == 0
                                                : flp_load_le64(counters.data + at));
}

static bool has_values(const struct record_shape *shape, const uint8_t *record)
{
    static const uint16_t none[3];
    return memcmp(record + shape->count_at + sizeof(uint32_t), none,
                  shape->value_kinds * sizeof *none) != 0;
}

/* Records may share counters, but not so often that the walk outgrows the file. */
static enum flp_status walk_records(struct flp_llvm_profile *profile, const struct header *header,
                                    const struct sections *sections, struct flp_cursor *values)
{
    const struct record_shape *shape = &shapes[profile->version - OLDEST];
    uint64_t allowance = 16 * (uint64_t)(sections->counters.size + sections->records.size);
    for (size_t at = 0; at < sections->records.size; at += shape->size) {
        const uint8_t *record = sections->records.data + at;
        struct flp_cursor cursor = flp_cursor_over(sections->counters);
        flp_take_bytes(&cursor, flp_load_le64(record + COUNTERS_AT) + at - header->counters_delta);
        const struct flp_bytes counters = flp_llvm_take_array(
            &cursor, flp_load_le32(record + shape->count_at), counter_size(profile));
        if (cursor.overrun || counters.size == 0 || counters.size > allowance)
            return flp_llvm_damaged(profile, record, "a function's record");
        allowance -= counters.size;
        flp_llvm_add_function(profile, flp_load_le64(record + HASH_AT));
        add_counters(profile, counters);
        if (has_values(shape, record))
            flp_llvm_skip_values(values);
        if (values->overrun)
            return flp_llvm_damaged(profile, values->at, "a value profile");
    }
    return FLP_OK;
}

static enum flp_status walk_one(struct flp_llvm_profile *profile, struct flp_cursor *cursor)
{
    const uint8_t *start = cursor->at;
    const uint64_t magic = flp_llvm_take_u64(cursor), word = flp_llvm_take_u64(cursor);
    if (is_foreign(magic))
        return flp_fail(profile->err, FLP_ERR_UNSUPPORTED,
                        "%.256s: a raw profile from a 32-bit or big-endian target; have "
                        "`llvm-profdata merge` make a .profdata of it first",
                        profile->path);
    if (magic != MAGIC || cursor->overrun)
        return flp_llvm_damaged(profile, start, "a profile's header");
    enum flp_status status = flp_llvm_set_version(profile, word, OLDEST, NEWEST);
    if (status != FLP_OK)
        return status;
    const struct header header = take_header(profile, cursor);
    const struct sections sections = take_sections(profile, &header, cursor);
    if (cursor->overrun)
        return flp_llvm_damaged(profile, start, "the profile that starts here");
    profile->lacks_records |= header.counters && !header.records;
    struct flp_llvm_site site = flp_llvm_label_find(profile, sections.padding);
    site.counted_at = header.padding_after_at;
    status = flp_llvm_add_site(profile, site);
    return status == FLP_OK ? walk_records(profile, &header, &sections, cursor) : status;
}

static enum flp_status walk(struct flp_llvm_profile *profile)
{
    if (profile->file.size == 0)
        return flp_fail(profile->err, FLP_ERR_FORMAT,
                        "%.256s: the profile is empty, as when its program does not exit normally",
                        profile->path);
    struct flp_cursor cursor = flp_cursor_over(profile->file);
    enum flp_status status = FLP_OK;
    while (status == FLP_OK && !flp_cursor_at_end(&cursor)) {
        status = walk_one(profile, &cursor);
        while (!flp_cursor_at_end(&cursor) && *cursor.at == 0)
            cursor.at++;
    }
    return status;
}

const struct flp_llvm_layout flp_profraw_layout = { walk, flp_llvm_label_seal };
