/* An error is worded once, where the facts are, and passed up unchanged. `err` may be NULL. */
#ifndef FLP_BASE_ERROR_H
#define FLP_BASE_ERROR_H

#include "base/util.h"

#include <flowprof/error.h>

#include <errno.h>

void flp_error_set(struct flp_error *err, const char *format, ...) FLP_PRINTF(2, 3);
void flp_error_set_at(struct flp_error *err, const char *path, uint64_t offset, const char *format,
                      ...) FLP_PRINTF(4, 5);
void flp_error_set_errno(struct flp_error *err, int code, const char *format, ...) FLP_PRINTF(3, 4);

/* Each sets the message and yields the status. They are macros so that the compiler and the
 * static analyser see which status comes back. */
#define flp_fail(err, status, ...) (flp_error_set(err, __VA_ARGS__), (enum flp_status)(status))
/* "run.flowprof: byte 4096: ..." */
#define flp_fail_at(err, status, path, offset, ...)                                                \
    (flp_error_set_at(err, path, offset, __VA_ARGS__), (enum flp_status)(status))
/* "...: No space left on device" */
#define flp_fail_errno(err, ...)                                                                   \
    (flp_error_set_errno(err, errno, __VA_ARGS__), (enum flp_status)FLP_ERR_SYSTEM)
#define flp_fail_memory(err) flp_fail(err, FLP_ERR_MEMORY, "out of memory")

#endif
