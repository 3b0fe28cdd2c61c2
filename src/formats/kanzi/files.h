/* The dumps of several files. Each is a launch of its own, so none may repeat another's contexts.
 */
#ifndef FLP_FORMATS_KANZI_FILES_H
#define FLP_FORMATS_KANZI_FILES_H

#include "formats/kanzi/dump.h"

/* The same for dumps that begin with the same context, as those of one launch do; 0 if unknown. */
uint64_t flp_kanzi_launch_of(const struct kanzi_dump *dump);

/* Moves the dump into the import's state and leaves it empty, unless it fails. */
enum flp_status flp_kanzi_files_add(struct flp_import *import, struct kanzi_dump *dump,
                                    struct flp_error *err);

enum flp_status flp_kanzi_files_deliver(struct flp_import *import, struct flp_error *err);
void flp_kanzi_files_free(void *state);

#endif
