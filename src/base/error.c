#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

FLP_PRINTF(2, 0) static void append_list(struct flp_error *err, const char *format, va_list args)
{
    const size_t used = strlen(err->message);
    (void)vsnprintf(err->message + used, sizeof err->message - used, format, args);
}

FLP_PRINTF(2, 3) static void append(struct flp_error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append_list(err, format, args);
    va_end(args);
}

void flp_error_set(struct flp_error *err, const char *format, ...)
{
    if (!err)
        return;
    err->message[0] = '\0';
    va_list args;
    va_start(args, format);
    append_list(err, format, args);
    va_end(args);
}

void flp_error_set_at(struct flp_error *err, const char *path, uint64_t offset, const char *format,
                      ...)
{
    if (!err)
        return;
    flp_error_set(err, "%.256s: byte %llu: ", path, (unsigned long long)offset);
    va_list args;
    va_start(args, format);
    append_list(err, format, args);
    va_end(args);
}

void flp_error_set_errno(struct flp_error *err, int code, const char *format, ...)
{
    if (!err)
        return;
    err->message[0] = '\0';
    va_list args;
    va_start(args, format);
    append_list(err, format, args);
    va_end(args);
    errno = code;
    append(err, ": %m");
}
