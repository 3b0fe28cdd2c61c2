/* The mark on everything that flowprof's libraries export. */
#ifndef FLOWPROF_EXPORT_H
#define FLOWPROF_EXPORT_H

#if defined(__GNUC__)
#define FLP_API __attribute__((visibility("default")))
#else
#define FLP_API
#endif

#endif
