/* .profdata: a hash table of functions. All is reached by offsets, so a label goes at the end. The
 * summary in the file is no use: it lacks front-end functions whose hash looks context-sensitive.
 */
#include "formats/llvm/label.h"

#define MAGIC UINT64_C(0x8169666f72706cff)
#define OLDEST 7
#define NEWEST 13
#define FIRST_WITH_BITMAPS 11

#define WORD sizeof(uint64_t)

struct table {
    struct flp_bytes body; /* the file without its label */
    uint64_t entries;      /* yet to be found */
    uint64_t unvisited;    /* bytes, so that buckets that overlap end the walk */
};

bool flp_profdata_recognizes(struct flp_input *in)
{
    return flp_llvm_peek_magic(in) == MAGIC;
}

static struct flp_cursor cursor_at(struct flp_bytes body, uint64_t offset)
{
    struct flp_cursor cursor = flp_cursor_over(body);
    flp_take_bytes(&cursor, offset);
    return cursor;
}

/* The functions that share one name. */
static bool walk_records(struct flp_llvm_profile *profile, struct flp_bytes records)
{
    struct flp_cursor cursor = flp_cursor_over(records);
    while (!flp_cursor_at_end(&cursor) && !cursor.overrun) {
        flp_llvm_add_function(profile, flp_llvm_take_u64(&cursor));
        const struct flp_bytes counters =
            flp_llvm_take_array(&cursor, flp_llvm_take_u64(&cursor), WORD);
        for (size_t at = 0; at < counters.size; at += WORD)
            flp_llvm_add_counter(profile, flp_load_le64(counters.data + at));
        if (profile->version >= FIRST_WITH_BITMAPS)
            flp_llvm_take_array(&cursor, flp_llvm_take_u64(&cursor), WORD);
        flp_llvm_skip_values(&cursor);
    }
    return !cursor.overrun;
}

static bool walk_bucket(struct flp_llvm_profile *profile, struct table *table, uint64_t offset)
{
    struct flp_cursor cursor = cursor_at(table->body, offset);
    unsigned items = flp_take_byte(&cursor);
    items |= (unsigned)flp_take_byte(&cursor) << 8;
    for (; items; items--, table->entries--) {
        const uint8_t *start = cursor.at;
        flp_llvm_take_u64(&cursor); /* the name's hash */
        const uint64_t name_size = flp_llvm_take_u64(&cursor), size = flp_llvm_take_u64(&cursor);
        flp_take_bytes(&cursor, name_size);
        const struct flp_bytes records = flp_take_bytes(&cursor, size);
        const uint64_t visited = (uint64_t)(cursor.at - start);
        if (cursor.overrun || visited > table->unvisited || !walk_records(profile, records))
            return false;
        table->unvisited -= visited;
    }
    return !cursor.overrun;
}

static enum flp_status walk_table(struct flp_llvm_profile *profile, struct flp_bytes body,
                                  uint64_t offset)
{
    struct flp_cursor cursor = cursor_at(body, offset);
    const uint8_t *start = body.data + FLP_MIN(offset, body.size);
    const uint64_t count = flp_llvm_take_u64(&cursor);
    struct table table = { body, flp_llvm_take_u64(&cursor), body.size };
    const struct flp_bytes buckets = flp_llvm_take_array(&cursor, count, WORD);
    for (size_t at = 0; !cursor.overrun && at < buckets.size; at += WORD) {
        const uint64_t bucket = flp_load_le64(buckets.data + at);
        if (bucket && !walk_bucket(profile, &table, bucket))
            return flp_llvm_damaged(profile, body.data + FLP_MIN(bucket, body.size),
                                    "a function's record");
    }
    return cursor.overrun || table.entries
               ? flp_llvm_damaged(profile, start, "the table of functions")
               : FLP_OK;
}

static enum flp_status walk(struct flp_llvm_profile *profile)
{
    const struct flp_llvm_site site = flp_llvm_label_find(profile, profile->file);
    const struct flp_bytes body = { profile->file.data,
                                    site.json.size ? site.start : profile->file.size };
    struct flp_cursor cursor = flp_cursor_over(body);
    const uint64_t magic = flp_llvm_take_u64(&cursor), word = flp_llvm_take_u64(&cursor);
    flp_llvm_take_array(&cursor, 2, WORD); /* one unused, and the kind of hash */
    const uint64_t table = flp_llvm_take_u64(&cursor);
    if (magic != MAGIC || cursor.overrun)
        return flp_llvm_damaged(profile, body.data, "the header");
    enum flp_status status = flp_llvm_set_version(profile, word, OLDEST, NEWEST);
    if (status == FLP_OK)
        status = flp_llvm_add_site(profile, site);
    return status == FLP_OK ? walk_table(profile, body, table) : status;
}

const struct flp_llvm_layout flp_profdata_layout = { walk, flp_llvm_label_seal };
