/* Puts a draft into words: the mark that a format has only to spell out. */
#ifndef FLP_FORMATS_TIMELINE_MARKS_H
#define FLP_FORMATS_TIMELINE_MARKS_H

#include "formats/timeline/drafts.h"
#include "formats/timeline/lanes.h"
#include "model/labels.h"

struct flp_argument {
    const char *name;
    uint32_t type;  /* enum flp_value_type, but never bytes */
    uint64_t value; /* an integer, or the bits of a double */
    const char *text;
};

/* On a lane, beginnings and ends come in time order, and a parent begins before its child. */
struct flp_mark {
    enum flp_mark_type type;
    enum flp_mark_topic topic;
    /* One of a span's two marks is described: its beginning, unless the span was still open when
     * that was due. A mark that is not has no arguments, and an end then has only `end`. */
    bool described;
    const struct flp_timeline_lane *lane;
    const char *name, *category;
    uint32_t subject; /* what the name is made from, in the catalog */
    int64_t start, end;
    double value; /* of a counter */
    FLP_ARRAY(struct flp_argument) arguments;
    FLP_ARRAY(uint64_t) flows_in, flows_out;
    FLP_ARRAY(const char *) names_in, names_out; /* of those flows */
};

/* Zero all but the catalog. */
struct flp_wording {
    const struct flp_catalog *catalog;
    struct flp_mark mark;
    struct flp_labels labels;
    FLP_ARRAY(char *) given;     /* by name: its label when it was first used, which it keeps */
    FLP_ARRAY(size_t) positions; /* by key: where its argument last stood */
    struct flp_buffer name;
    char item[24];
};

/* The mark lasts until the next call. NULL for want of memory. */
const struct flp_mark *flp_word(struct flp_wording *wording, const struct flp_mark_draft *draft,
                                const struct flp_timeline_lane *lane);

void flp_wording_free(struct flp_wording *wording);

/* "clock", "full" and so on; "other" for one that is not known. */
const char *flp_wait_reason_name(uint32_t reason);

#endif
