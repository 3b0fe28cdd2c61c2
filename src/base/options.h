/* Option structs that begin with their own size, so that they can grow without breaking callers. */
#ifndef FLP_BASE_OPTIONS_H
#define FLP_BASE_OPTIONS_H

#include "base/util.h"

#include <flowprof/error.h>

#include <stdbool.h>
#include <string.h>

#define FLP_OPTIONS_MAX_BYTES 4096

/* Fills `out` with what the caller's struct, which may be NULL, has of it, and zeros. A newer
 * caller gets FLP_ERR_UNSUPPORTED only if it set a field that this release would ignore. */
static inline enum flp_status flp_options_copy(void *out, size_t out_size, const void *in)
{
    memset(out, 0, out_size);
    if (!in)
        return FLP_OK;
    uint64_t size;
    memcpy(&size, in, sizeof size);
    if (size < sizeof size || size > FLP_OPTIONS_MAX_BYTES)
        return FLP_ERR_ARGUMENT;
    memcpy(out, in, FLP_MIN(size, out_size));
    static const char zeros[FLP_OPTIONS_MAX_BYTES];
    const bool asks_for_more =
        size > out_size && memcmp((const char *)in + out_size, zeros, size - out_size) != 0;
    return asks_for_more ? FLP_ERR_UNSUPPORTED : FLP_OK;
}

#endif
