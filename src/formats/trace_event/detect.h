/* Finds trace-event JSON among other text, and tells it from other JSON. */
#ifndef FLP_FORMATS_TRACE_EVENT_DETECT_H
#define FLP_FORMATS_TRACE_EVENT_DETECT_H

#include "formats/input.h"

enum flp_te_form {
    FLP_TE_NO_TRACE,
    FLP_TE_ARRAY,  /* [event, ...] */
    FLP_TE_OBJECT, /* {"traceEvents": [event, ...], ...} */
    FLP_TE_BARE,   /* events with nothing around them, as one on each line */
};

#define FLP_TE_NO_DEBRIS SIZE_MAX

/* What a search has passed over. */
struct flp_te_litter {
    size_t debris;   /* where it first shows the remains of an event or a trace */
    size_t brackets; /* that began no trace */
};

/* Peeks through up to 16 MiB of text, or two million brackets. `*ahead` is where the trace starts,
 * or else how far the search got. `litter` may be NULL. */
enum flp_te_form flp_te_find(struct flp_input *in, size_t *ahead, struct flp_te_litter *litter);

/* Whether `[]` is all that is left. Amid other text it is no sign of a trace. */
bool flp_te_is_empty_array(struct flp_input *in);

#endif
