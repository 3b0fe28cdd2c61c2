/* Sorts the files of a folder into runs: eight ranks are one, and five recordings are five. */
#ifndef FLP_FORMATS_GROUPING_H
#define FLP_FORMATS_GROUPING_H

#include "formats/folder.h"

struct flp_file_group {
    char *name;             /* its only file's path, or a pattern such as "logs/run_*.binarypb" */
    struct flp_paths paths; /* in the order in which to read them */
};

/* A zeroed one is empty. */
struct flp_file_groups {
    struct flp_file_group *at;
    size_t count, capacity;
};

/* Adds the runs among the traces that flp_list_folder() finds, and then those of each subfolder.
 * Free the groups even after a failure. */
enum flp_status flp_group_folder(struct flp_file_groups *out, const char *folder,
                                 const struct flp_importer *only, struct flp_error *err);

void flp_file_groups_free(struct flp_file_groups *groups);

#endif
