/* Figures that the kernel gives as short texts. `root` goes before each path, and may be "". */
#ifndef FLP_COLLECT_SYSTEM_FILES_H
#define FLP_COLLECT_SYSTEM_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The start of a file. False if there is none; the text is empty if it cannot be read. */
bool flp_system_text(const char *root, const char *path, char *text, size_t size);

/* FLP_UNKNOWN unless the text begins with a number from 0 to `limit`. */
int64_t flp_system_number(const char *text, int64_t limit);

/* Either may be FLP_UNKNOWN. */
struct flp_system_memory {
    int64_t used_bytes, total_bytes;
};
struct flp_system_memory flp_system_memory(const char *root);

#endif
