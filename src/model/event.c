#include "model/event.h"

const char *flp_drop_reason_name(uint32_t reason)
{
    static const char *const names[] = {
        [FLP_DROP_OTHER] = "other", [FLP_DROP_OVERFLOW] = "overflow", [FLP_DROP_LATE] = "late",
        [FLP_DROP_RATE] = "rate",   [FLP_DROP_FILTER] = "filter",     [FLP_DROP_FLUSH] = "flush",
        [FLP_DROP_ERROR] = "error",
    };
    return names[flp_drop_reason_known(reason)];
}
