/* The rows of a run wait on disk while it is read, since only its end settles what its stages and
 * threads are called, and whether it is selected. */
#ifndef FLP_PRESENT_TABLES_SPOOL_H
#define FLP_PRESENT_TABLES_SPOOL_H

#include "present/tables/schema.h"

/* Zero all but the first two. */
struct flp_row_spool {
    FILE *file;
    flp_table_set wanted;
    struct flp_buffer block;
    int write_error; /* the first errno */
};

/* Fails only for want of memory. */
bool flp_spool_row(struct flp_row_spool *spool, enum flp_table_id table, const union flp_row *row);

/* The same if the table is wanted, as in FLP_SPOOL(spool, SPANS, spans, .span = ...). */
#define FLP_SPOOL(spool, ID, name, ...)                                                            \
    (!flp_tables_have((spool)->wanted, FLP_TABLE_##ID) ||                                          \
     flp_spool_row(spool, FLP_TABLE_##ID, &(union flp_row){ .name = { __VA_ARGS__ } }))

/* Tells of any write that failed. After the last row, it writes what was held back. */
enum flp_status flp_spool_check(struct flp_row_spool *spool, bool is_last, struct flp_error *err);

/* Gives the rows back as they were put in, ids and raw text included. `tally`, which may be NULL,
 * grows by the bytes that have been read. */
enum flp_status flp_spool_replay(FILE *file, struct flp_row_sink *sink, _Atomic uint64_t *tally,
                                 struct flp_error *err);

/* $TMPDIR, or the default. */
const char *flp_temporary_folder(void);

#endif
