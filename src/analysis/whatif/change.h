/* What is to be different. */
#ifndef FLP_ANALYSIS_WHATIF_CHANGE_H
#define FLP_ANALYSIS_WHATIF_CHANGE_H

#include "base/array.h"

#define FLP_MIN_SPEEDUP 1e-3
#define FLP_MAX_SPEEDUP 1e6
#define FLP_MAX_CORES 4096
#define FLP_MAX_COPIES 1024 /* of a source, and workers of a stage */

enum flp_change_kind {
    /*                      subject               value                     */
    FLP_CHANGE_SPEEDUP,  /* stage                 the factor                */
    FLP_CHANGE_CAPACITY, /* stream                items                     */
    FLP_CHANGE_WORKERS,  /* stage                 threads                   */
    FLP_CHANGE_RATE,     /* source                items a second            */
    FLP_CHANGE_COPIES,   /* source                how many there are in all */
    FLP_CHANGE_SHARE,    /* stage, which the copies of a source share       */
    FLP_CHANGE_CORES,    /*                       how many                  */
    /* Of an execution trace, beside the first: */
    FLP_CHANGE_CLASS, /* enum flp_work_class   the factor */
    FLP_CHANGE_RANK,  /* a rank's index        the factor, for all but its exchanges */
};

enum flp_work_class {
    FLP_CLASS_HOST,
    FLP_CLASS_KERNELS,
    FLP_CLASS_MEMORY,
    FLP_CLASS_NETWORK,
    FLP_WORK_CLASSES
};

struct flp_change {
    enum flp_change_kind kind;
    uint32_t subject;
    double value;
};

struct flp_changes {
    const struct flp_change *at;
    size_t count;
};

static inline const char *flp_work_class_name(uint32_t work_class)
{
    static const char *const names[FLP_WORK_CLASSES] = { "@host", "@kernels", "@memory",
                                                         "@network" };
    return names[work_class];
}

#endif
