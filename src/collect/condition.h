/* What the flight recorder is told to watch for, as in "latency(cam2)>200ms". */
#ifndef FLP_COLLECT_CONDITION_H
#define FLP_COLLECT_CONDITION_H

#include "base/error.h"

enum flp_condition_kind {
    FLP_WHEN_LATENCY, /* of an item is over `ns` */
    FLP_WHEN_LAG,     /* the same */
    FLP_WHEN_FPS,     /* of a source is under `amount` */
    FLP_WHEN_DROPS,   /* more than `amount` in a second */
    FLP_WHEN_EXIT,    /* the recording ends */
};

struct flp_condition {
    const char *text; /* as it was given */
    enum flp_condition_kind kind;
    char source[1024]; /* empty for any */
    int64_t ns;
    double amount;
};

/* `text` must outlive the condition. */
enum flp_status flp_condition_parse(struct flp_condition *condition, const char *text,
                                    struct flp_error *err);

#endif
