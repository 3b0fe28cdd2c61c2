/* Finds the traces in a folder. */
#ifndef FLP_FORMATS_FOLDER_H
#define FLP_FORMATS_FOLDER_H

#include "formats/format.h"

/* It owns them. A zeroed one is empty. */
struct flp_paths {
    char **at;
    size_t count, capacity;
};

/* Adds a copy. Fails only for want of memory. */
bool flp_paths_add(struct flp_paths *paths, const char *path);
void flp_paths_free(struct flp_paths *paths);

struct flp_found_trace {
    char *path;
    const struct flp_importer *importer; /* NULL if it cannot be read, as reading it will say */
    struct flp_place place;
};

/* Fills in the rest from the path, and tells whether the file is to be read. One that does not open
 * may be a trace for all that is known. Fails only for want of memory. */
bool flp_identify_trace(struct flp_found_trace *found, const struct flp_importer *only,
                        bool *is_wanted);

/* Both lists go by name, with numbers in their natural order. */
struct flp_folder {
    FLP_ARRAY(struct flp_found_trace) traces;
    struct flp_paths subfolders;
};

/* Fills a zeroed folder; free it even after a failure. Passes over what is hidden, scripts, and
 * files that are no traces or, unless `only` is NULL, in another format. */
enum flp_status flp_list_folder(struct flp_folder *out, const char *path,
                                const struct flp_importer *only, struct flp_error *err);

void flp_folder_free(struct flp_folder *folder);

#endif
