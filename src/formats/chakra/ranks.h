/* Which rank each graph is. Only a file's name tells: "<prefix>.<rank>.et". */
#ifndef FLP_FORMATS_CHAKRA_RANKS_H
#define FLP_FORMATS_CHAKRA_RANKS_H

#include "formats/chakra/run.h"
#include "formats/format.h"

/* A graph whose name has none takes the lowest free rank. Fails if two claim the same. */
enum flp_status flp_et_assign_ranks(struct et_run *run, struct flp_error *err);

/* Of a rank's file, and of a file of groups, which goes with the set of the same prefix. */
struct flp_place flp_et_place_rank(const char *path);
struct flp_place flp_et_place_groups(const char *path);

#endif
