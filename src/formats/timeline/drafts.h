/* The marks of a timeline, held back for a while in the order of their making. A span's mark is
 * made as it begins, and its end, its attributes and the flows that leave it are known only later.
 */
#ifndef FLP_FORMATS_TIMELINE_DRAFTS_H
#define FLP_FORMATS_TIMELINE_DRAFTS_H

#include "base/array.h"
#include "base/map.h"
#include "model/event.h"

enum flp_mark_type { FLP_MARK_BEGIN, FLP_MARK_END, FLP_MARK_INSTANT, FLP_MARK_COUNTER };

enum flp_mark_topic {
    /* What begins and ends. The first three are the span kinds. */
    FLP_TOPIC_PROCESS,
    FLP_TOPIC_OPEN,
    FLP_TOPIC_CLOSE,
    FLP_TOPIC_ASYNC,
    FLP_TOPIC_UNFINISHED,
    FLP_TOPIC_WAIT,
    FLP_TOPIC_GAP,
    /* What takes no time. */
    FLP_TOPIC_NAMED, /* the trace's own instants and counters */
    FLP_TOPIC_UNTIMED,
    FLP_TOPIC_BIRTH,
    FLP_TOPIC_ARRIVAL,
    FLP_TOPIC_DROP,
    FLP_TOPIC_HANDOVER, /* stands in for a span that a flow cannot be tied to */
    FLP_TOPIC_BREAK,
};

/* After the types of attributes. */
enum flp_note_type { FLP_NOTE_FLOW_IN = 16, FLP_NOTE_FLOW_OUT };

struct flp_note {
    uint32_t type; /* enum flp_value_type or enum flp_note_type */
    uint32_t key;  /* for a flow, its item's source or 0 */
    uint64_t value;
    struct flp_bytes text; /* when taken, followed by a zero byte */
};

struct flp_mark_draft {
    int64_t start, end; /* FLP_UNKNOWN while the span is open */
    flp_item item;
    uint64_t value; /* a counter's bits, or the events lost in a gap */
    uint32_t lane, subject, detail;
    uint8_t type, topic;
    bool described; /* it is more than the end of a span that is described by its beginning */
    struct flp_buffer notes;
};

/* Zero all but the first two. A handle is never 0. */
struct flp_drafts {
    bool (*publish)(void *context, const struct flp_mark_draft *draft);
    void *context;

    FLP_ARRAY(struct flp_mark_draft) ring;
    uint64_t added, published;
    size_t note_bytes;
    struct flp_map outlasting; /* by handle: spans that were still open when their turn came */
};

/* Takes over the draft's notes. Gives its handle, or 0 for want of memory. */
uint64_t flp_drafts_add(struct flp_drafts *drafts, struct flp_mark_draft draft);

static inline bool flp_drafts_holds(const struct flp_drafts *drafts, uint64_t handle)
{
    return handle > drafts->published;
}

/* The rest fail only for want of memory. */

/* For a draft that is held, or a span that is open. */
bool flp_drafts_note(struct flp_drafts *drafts, uint64_t handle, const struct flp_note *note);

bool flp_drafts_end_span(struct flp_drafts *drafts, uint64_t handle, int64_t end, bool finished);

/* Publishes the oldest drafts while their notes take too much memory. */
bool flp_drafts_trim(struct flp_drafts *drafts);
bool flp_drafts_flush(struct flp_drafts *drafts);

void flp_drafts_free(struct flp_drafts *drafts);

/* Steps through a draft's notes. */
struct flp_note flp_take_note(struct flp_cursor *notes);

#endif
