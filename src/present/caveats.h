/* Sentences that qualify a result, worded once for both text and JSON. */
#ifndef FLP_PRESENT_CAVEATS_H
#define FLP_PRESENT_CAVEATS_H

#include "base/json_writer.h"
#include "present/text/page.h"
#include "present/view.h"

/* They go to the page, or else into the JSON array that is open. */
struct flp_caveats {
    struct flp_page *page;
    struct flp_json *json;
};

/* A sentence longer than a few thousand bytes is cut. */
void flp_caveat(struct flp_caveats *caveats, const char *format, ...) FLP_PRINTF(2, 3);

/* Damage, and what the reader had to say. */
void flp_caveats_of_input(struct flp_caveats *caveats, const struct flp_view *view);

/* Opens the object of a command that reads one input, and says whether that was damaged. */
void flp_open_result(struct flp_json *json, const struct flp_view *view);

/* Closes it, for a command that has no caveats but the input's. */
void flp_close_result(struct flp_json *json, const struct flp_view *view);

#endif
