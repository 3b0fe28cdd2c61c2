/* What flowprof's other headers share: the version, and how an unknown figure is marked. */
#ifndef FLOWPROF_COMMON_H
#define FLOWPROF_COMMON_H

#include <stdint.h>

/* The release of these headers. The number is major * 10000 + minor * 100 + patch. A program runs
 * with the libraries of the release that it was built on, and of every later one. */
#define FLOWPROF_VERSION "0.1.0"
#define FLOWPROF_VERSION_NUMBER 100

/* A whole number that is not known. For real numbers it is NAN. */
#define FLP_UNKNOWN INT64_MIN

/* ---- For the headers' own use ---- */

/* A static library is built with this empty, so that whatever links it exports nothing of ours. */
#ifndef FLP_API
#ifdef __GNUC__
#define FLP_API __attribute__((visibility("default")))
#else
#define FLP_API
#endif
#endif

#ifdef FLOWPROF_DISABLE
#define FLP_COMPILED_IN 0
#else
#define FLP_COMPILED_IN 1
#endif

#ifdef __cplusplus
#define FLP_CAST(type, value) static_cast<type>(value)
#define FLP_NULL nullptr
#else
#define FLP_CAST(type, value) ((type)(value))
#define FLP_NULL NULL
#endif

#endif
