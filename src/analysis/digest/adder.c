#include "analysis/digest/adder.h"

#include "model/digest_schema.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_KEY_FIELDS 8

/* The key fields are uint32_t and come first, so they are an array at the start of each row. */
struct key {
    uint32_t at[MAX_KEY_FIELDS];
    size_t count;
    uint64_t hash;
};

static struct key key_of(const struct flp_digest_table *table, const void *row,
                         struct flp_id_map ids)
{
    struct key key = { .hash = 1 };
    for (const struct flp_digest_field *field = table->fields; flp_digest_field_is_key(field);
         field++) {
        const uint32_t value = *(const uint32_t *)flp_digest_field_in(field, row);
        key.at[key.count] = field->type == FLP_DIGEST_NAME    ? ids.names[value]
                            : field->type == FLP_DIGEST_TRACK ? ids.tracks[value]
                                                              : value;
        key.hash = (key.hash + key.at[key.count++]) * FLP_MAP_SPREAD;
    }
    key.hash |= 1;
    return key;
}

/* NULL for want of memory. */
static void *row_for(struct flp_digest *digest, const struct flp_digest_table *table,
                     struct flp_map *index, struct key key, bool *is_new)
{
    char *rows = flp_digest_rows(digest, table).at;
    const size_t key_size = key.count * sizeof *key.at;
    struct flp_map_entry *entry;
    *is_new = false;
    for (; (entry = flp_map_find(index, key.hash)); key.hash += FLP_MAP_NEXT_HASH)
        if (memcmp(rows + entry->index * table->row_size, key.at, key_size) == 0)
            return rows + entry->index * table->row_size;
    void *row = flp_digest_push(digest, table);
    entry = row ? flp_map_insert(index, key.hash) : NULL;
    if (!entry)
        return NULL;
    entry->index = flp_digest_rows(digest, table).count - 1;
    *is_new = true;
    return memcpy(row, key.at, key_size);
}

static double add_real(enum flp_digest_field_type type, double so_far, double more)
{
    switch (type) {
    case FLP_DIGEST_REAL_SUM:
        return so_far + more;
    case FLP_DIGEST_REAL_MIN:
        return fmin(so_far, more);
    case FLP_DIGEST_REAL_MAX:
        return fmax(so_far, more);
    default:
        return so_far == more ? more : (double)NAN;
    }
}

static bool add_field(enum flp_digest_field_type type, void *to, const void *from, uint64_t weight,
                      bool is_new)
{
    if (type == FLP_DIGEST_HISTOGRAM)
        return flp_histogram_merge_weighted(to, from, weight);
    if (type == FLP_DIGEST_SUM || type == FLP_DIGEST_MAX) {
        const uint64_t so_far = *(uint64_t *)to, more = *(const uint64_t *)from;
        *(uint64_t *)to = type == FLP_DIGEST_MAX
                              ? FLP_MAX(so_far, more)
                              : flp_add_saturating(so_far, flp_multiply_saturating(more, weight));
    } else if (type > FLP_DIGEST_MAX) {
        const double more =
            *(const double *)from * (type == FLP_DIGEST_REAL_SUM ? (double)weight : 1);
        *(double *)to = is_new ? more : add_real(type, *(double *)to, more);
    }
    return true;
}

static bool add_table(struct flp_digest *digest, const struct flp_digest_table *table,
                      struct flp_map *index, struct flp_digest_rows more, struct flp_id_map ids,
                      uint64_t weight)
{
    for (size_t i = 0; i < more.count; i++) {
        const void *from = more.at + i * table->row_size;
        const struct key key = key_of(table, from, ids);
        bool is_new;
        void *to = row_for(digest, table, index, key, &is_new);
        if (!to)
            return false;
        for (size_t f = key.count; f < table->field_count; f++) {
            const struct flp_digest_field *field = &table->fields[f];
            if (!add_field(field->type, flp_digest_field_in(field, to),
                           flp_digest_field_in(field, from), weight, is_new))
                return false;
        }
    }
    return true;
}

bool flp_digest_add(struct flp_digest_adder *adder, const struct flp_digest *more,
                    struct flp_id_map ids, uint64_t weight, bool is_only_run)
{
    const struct flp_digest_table *table;
    for (size_t i = 0; (table = flp_digest_table_at(i)); i++)
        if ((is_only_run || !table->is_of_one_run) &&
            !(flp_array_cover(&adder->indices, i) &&
              add_table(adder->digest, table, &adder->indices.at[i], flp_digest_rows(more, table),
                        ids, table->is_of_one_run ? 1 : weight)))
            return false;
    return true;
}

static int by_key(const void *left, const void *right, void *fields)
{
    int order = 0;
    for (const struct flp_digest_field *field = fields; !order && flp_digest_field_is_key(field);
         field++)
        order = FLP_COMPARE(*(const uint32_t *)flp_digest_field_in(field, left),
                            *(const uint32_t *)flp_digest_field_in(field, right));
    return order;
}

void flp_digest_sort(struct flp_digest *digest)
{
    const struct flp_digest_table *table;
    for (size_t i = 0; (table = flp_digest_table_at(i)); i++) {
        const struct flp_digest_rows rows = flp_digest_rows(digest, table);
        if (rows.count)
            qsort_r(rows.at, rows.count, table->row_size, by_key, (void *)table->fields);
    }
}

void flp_digest_adder_free(struct flp_digest_adder *adder)
{
    for (size_t i = 0; i < adder->indices.count; i++)
        flp_map_free(&adder->indices.at[i]);
    free(adder->indices.at);
}
