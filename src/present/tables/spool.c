/* The file is a series of blocks behind their sizes. A row is its table's number, and then a type
 * and a value for each cell. */
#include "present/tables/spool.h"

#include <stdlib.h>

#define BLOCK_BYTES ((size_t)64 << 10)

static void write_block(struct flp_row_spool *spool)
{
    struct flp_buffer *block = &spool->block;
    if (block->size && !spool->write_error &&
        (fwrite(&block->size, sizeof block->size, 1, spool->file) != 1 ||
         fwrite(block->data, block->size, 1, spool->file) != 1))
        spool->write_error = errno;
    block->size = 0;
}

static void put_cell(struct flp_buffer *block, const struct flp_cell *cell)
{
    flp_put_varint(block, cell->type);
    if (cell->type == FLP_CELL_TEXT)
        flp_put_sized(block,
                      (struct flp_bytes){ (const uint8_t *)cell->text, strlen(cell->text) + 1 });
    else if (cell->type != FLP_CELL_NULL)
        flp_put_varint(block, (uint64_t)cell->integer); /* or the bits of a real */
}

bool flp_spool_row(struct flp_row_spool *spool, enum flp_table_id table, const union flp_row *row)
{
    flp_put_varint(&spool->block, table);
    for (size_t i = 0; i < flp_schema[table].column_count; i++)
        put_cell(&spool->block, &row->cells[i]);
    if (spool->block.size >= BLOCK_BYTES)
        write_block(spool);
    return !spool->block.failed;
}

enum flp_status flp_spool_check(struct flp_row_spool *spool, bool is_last, struct flp_error *err)
{
    if (is_last)
        write_block(spool);
    if (is_last && !spool->write_error && fflush(spool->file) != 0)
        spool->write_error = errno;
    errno = spool->write_error;
    return errno ? flp_fail_errno(err, "cannot write a temporary file") : FLP_OK;
}

static struct flp_cell take_cell(struct flp_cursor *block)
{
    struct flp_cell cell = { .type = flp_take_byte(block) };
    if (cell.type == FLP_CELL_TEXT)
        cell.text = (const char *)flp_take_sized(block).data;
    else if (cell.type != FLP_CELL_NULL)
        cell.integer = (int64_t)flp_take_varint(block);
    return cell;
}

static enum flp_status replay_block(struct flp_cursor block, struct flp_row_sink *sink,
                                    struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    while (status == FLP_OK && !flp_cursor_at_end(&block)) {
        struct flp_cell cells[FLP_MAX_COLUMNS];
        const enum flp_table_id table = flp_take_byte(&block);
        for (size_t i = 0; i < flp_schema[table].column_count; i++)
            cells[i] = take_cell(&block);
        status = sink->take(sink, table, cells, err);
    }
    return status;
}

enum flp_status flp_spool_replay(FILE *file, struct flp_row_sink *sink, _Atomic uint64_t *tally,
                                 struct flp_error *err)
{
    struct flp_buffer block = { 0 };
    enum flp_status status = FLP_OK;
    bool is_read = fseek(file, 0, SEEK_SET) == 0;
    for (size_t size; status == FLP_OK && is_read && fread(&size, sizeof size, 1, file) == 1;) {
        if (!flp_buffer_reserve(&block, size))
            status = flp_fail_memory(err);
        else if ((is_read = fread(block.data, size, 1, file) == 1))
            status =
                replay_block(flp_cursor_over((struct flp_bytes){ block.data, size }), sink, err);
        if (tally)
            *tally += sizeof size + size;
    }
    flp_buffer_free(&block);
    return is_read && !ferror(file) ? status : flp_fail_errno(err, "cannot read a temporary file");
}

const char *flp_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}
