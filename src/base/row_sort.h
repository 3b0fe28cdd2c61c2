/* Sorts the numbers of rows by a column of the table that they are in. */
#ifndef FLP_BASE_ROW_SORT_H
#define FLP_BASE_ROW_SORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Orders some rows by any column, and keeps the order of equals. It is quick where they are nearly
 * in order. It fails only for want of memory. */
bool flp_sort_rows(uint32_t *rows, size_t count, const int64_t *column);

/* How many of the rows so ordered have at most `limit` in that column. */
size_t flp_count_rows_up_to(const uint32_t *rows, size_t count, const int64_t *column,
                            int64_t limit);

/* The same two with the largest first. */
bool flp_sort_rows_falling(uint32_t *rows, size_t count, const int64_t *column);
size_t flp_count_rows_down_to(const uint32_t *rows, size_t count, const int64_t *column,
                              int64_t limit);

#endif
