/* The tables of a digest, described for the code that stores and merges them. The native format
 * keeps tables and fields in this order, so add new ones only at the ends. */
#ifndef FLP_MODEL_DIGEST_SCHEMA_H
#define FLP_MODEL_DIGEST_SCHEMA_H

#include "model/digest.h"

enum flp_digest_field_type {
    /* uint32_t; they come first, and together identify a row */
    FLP_DIGEST_NAME,
    FLP_DIGEST_TRACK,
    FLP_DIGEST_NUMBER,
    /* uint64_t */
    FLP_DIGEST_SUM, /* times the weight */
    FLP_DIGEST_MAX, /* also for flags */
    /* double */
    FLP_DIGEST_REAL_SUM,
    FLP_DIGEST_REAL_MIN,
    FLP_DIGEST_REAL_MAX,
    FLP_DIGEST_REAL_SAME, /* unknown unless the runs agree */
    FLP_DIGEST_HISTOGRAM,
};

struct flp_digest_field {
    size_t offset;
    enum flp_digest_field_type type;
};

struct flp_digest_table {
    size_t offset, row_size;
    const struct flp_digest_field *fields;
    size_t field_count;
    bool is_of_one_run; /* it has no meaning once runs are merged */
};

/* NULL past the last one. */
const struct flp_digest_table *flp_digest_table_at(size_t index);

static inline bool flp_digest_field_is_key(const struct flp_digest_field *field)
{
    return field->type <= FLP_DIGEST_NUMBER;
}

static inline bool flp_digest_field_is_real(const struct flp_digest_field *field)
{
    return field->type >= FLP_DIGEST_REAL_SUM && field->type <= FLP_DIGEST_REAL_SAME;
}

static inline void *flp_digest_field_in(const struct flp_digest_field *field, const void *row)
{
    return (char *)row + field->offset;
}

/* A table's rows, whatever their type. */
struct flp_digest_rows {
    char *at;
    size_t count, capacity;
};

struct flp_digest_rows flp_digest_rows(const struct flp_digest *digest,
                                       const struct flp_digest_table *table);

/* A zeroed row at the table's end; NULL for want of memory. */
void *flp_digest_push(struct flp_digest *digest, const struct flp_digest_table *table);

/* The largest of its sums, which is the first to saturate. */
uint64_t flp_digest_largest_sum(const struct flp_digest *digest);

#endif
