#include "formats/native/sums.h"

#include "model/digest_schema.h"

/* So that a chunk stays within its limit even if every bucket of every histogram is in use. */
#define ROWS_PER_CHUNK 1024

static void put_histogram(struct flp_buffer *out, const struct flp_histogram *histogram)
{
    uint32_t used = 0, previous = 0;
    for (uint32_t i = 0; i < histogram->bucket_count; i++)
        used += histogram->buckets[i] != 0;
    flp_put_varint(out, used);
    if (used == 0)
        return;
    flp_put_varint(out, histogram->sum);
    flp_put_varint(out, histogram->min);
    flp_put_varint(out, histogram->max);
    for (uint32_t i = 0; i < histogram->bucket_count; i++)
        if (histogram->buckets[i]) {
            flp_put_varint(out, histogram->first_bucket + i - previous);
            flp_put_varint(out, histogram->buckets[i]);
            previous = histogram->first_bucket + i;
        }
}

static void put_field(struct flp_buffer *out, const struct flp_digest_field *field, const void *row)
{
    const void *value = flp_digest_field_in(field, row);
    if (flp_digest_field_is_key(field))
        flp_put_varint(out, *(const uint32_t *)value);
    else if (field->type == FLP_DIGEST_HISTOGRAM)
        put_histogram(out, value);
    else if (flp_digest_field_is_real(field))
        flp_put_varint(out, flp_real_to_bits(*(const double *)value));
    else
        flp_put_varint(out, *(const uint64_t *)value);
}

static void put_columns(struct flp_buffer *out, const struct flp_digest_table *table,
                        const char *rows, size_t count)
{
    struct flp_buffer column = { 0 };
    for (size_t f = 0; f < table->field_count; f++) {
        column.size = 0;
        for (size_t i = 0; i < count; i++)
            put_field(&column, &table->fields[f], rows + i * table->row_size);
        flp_put_sized(out, flp_buffer_bytes(&column));
    }
    out->failed |= column.failed;
    flp_buffer_free(&column);
}

bool flp_sums_put(struct flp_buffer *out, const struct flp_digest *digest,
                  struct flp_sums_place *place)
{
    const struct flp_digest_table *table;
    while ((table = flp_digest_table_at(place->table)) &&
           place->row == flp_digest_rows(digest, table).count)
        *place = (struct flp_sums_place){ place->table + 1, 0 };
    if (!table)
        return false;
    const struct flp_digest_rows rows = flp_digest_rows(digest, table);
    const size_t count = FLP_MIN(rows.count - place->row, ROWS_PER_CHUNK);
    flp_put_varint(out, place->table);
    flp_put_varint(out, count);
    put_columns(out, table, rows.at + place->row * table->row_size, count);
    place->row += count;
    return true;
}

/* The buckets in use must run from that of the minimum to that of the maximum. */
static enum flp_status read_histogram(struct flp_cursor *column, struct flp_histogram *out,
                                      struct flp_error *err)
{
    const uint64_t used = flp_take_varint(column);
    if (used == 0)
        return FLP_OK;
    const uint64_t sum = flp_take_varint(column), min = flp_take_varint(column),
                   max = flp_take_varint(column);
    const uint32_t first = flp_histogram_bucket(min), last = flp_histogram_bucket(max);
    if (min > max)
        return FLP_ERR_FORMAT;
    if (!flp_histogram_widen(out, first) || !flp_histogram_widen(out, last))
        return flp_fail_memory(err);
    uint64_t bucket = 0;
    for (uint64_t i = 0; i < used; i++) {
        const uint64_t step = flp_take_varint(column), count = flp_take_varint(column);
        if (count == 0 || step > last - bucket || (i ? step == 0 : step != first))
            return FLP_ERR_FORMAT;
        bucket += step;
        out->buckets[bucket - out->first_bucket] = count;
        out->count = flp_add_saturating(out->count, count);
    }
    out->sum = sum;
    out->min = min;
    out->max = max;
    return bucket == last ? FLP_OK : FLP_ERR_FORMAT;
}

static enum flp_status read_field(struct flp_file_ids *ids, struct flp_cursor *column,
                                  const struct flp_digest_field *field, void *row,
                                  struct flp_error *err)
{
    void *value = flp_digest_field_in(field, row);
    if (field->type == FLP_DIGEST_HISTOGRAM) {
        struct flp_histogram *histogram = value;
        const enum flp_status status = read_histogram(column, histogram, err);
        ids->kept_bytes += histogram->bucket_count * sizeof *histogram->buckets;
        return status;
    }
    const uint64_t number = flp_take_varint(column);
    if (field->type == FLP_DIGEST_NAME)
        return flp_file_ids_name(ids, number, value, err);
    if (field->type == FLP_DIGEST_TRACK)
        return flp_file_ids_track(ids, number, value, err);
    if (field->type == FLP_DIGEST_NUMBER)
        *(uint32_t *)value = (uint32_t)number;
    else if (flp_digest_field_is_real(field))
        *(double *)value = flp_real_from_bits(number);
    else
        *(uint64_t *)value = number;
    return FLP_OK;
}

/* Tables and fields that came later than this reader are passed over. Fields that came later than
 * the file stay zero. */
enum flp_status flp_sums_read(struct flp_file_ids *ids, struct flp_bytes payload,
                              struct flp_error *err)
{
    struct flp_digest *digest = &ids->catalog->digest;
    struct flp_cursor columns = flp_cursor_over(payload);
    const struct flp_digest_table *table = flp_digest_table_at(flp_take_varint(&columns));
    const uint64_t count = flp_take_varint(&columns);
    if (columns.overrun || count == 0 || count > ROWS_PER_CHUNK)
        return FLP_ERR_FORMAT;
    if (!table)
        return FLP_OK;
    const size_t first = flp_digest_rows(digest, table).count;
    for (size_t i = 0; i < count; i++)
        if (!flp_digest_push(digest, table))
            return flp_fail_memory(err);
    ids->kept_bytes += count * table->row_size;
    char *rows = flp_digest_rows(digest, table).at + first * table->row_size;
    enum flp_status status = FLP_OK;
    for (size_t f = 0; status == FLP_OK && f < table->field_count && !flp_cursor_at_end(&columns);
         f++) {
        struct flp_cursor column = flp_cursor_over(flp_take_sized(&columns));
        for (size_t i = 0; status == FLP_OK && i < count; i++)
            status = read_field(ids, &column, &table->fields[f], rows + i * table->row_size, err);
        status = column.overrun ? FLP_ERR_FORMAT : status;
    }
    return status;
}
