/* The reader's view of its input: moves it on, and ends it with an error.
 *
 * Zeros follow the view, and no token holds one, so the common paths never look for its end. A
 * token that stops short goes to a careful path, which reads on and scans it again. */
#ifndef FLP_FORMATS_JSON_VIEW_H
#define FLP_FORMATS_JSON_VIEW_H

#include "formats/json/reader.h"
#include "formats/json/token.h"

/* The position after an error. Every scan stops there at once. */
extern const uint8_t flp_json_nowhere[FLP_INPUT_PADDING];

/* Fails because `wanted` is not at `at`, and returns nowhere. */
FLP_COLD const uint8_t *flp_json_unexpected(struct flp_json_reader *json, const uint8_t *at,
                                            const char *wanted);

FLP_COLD const uint8_t *flp_json_skip_space_carefully(struct flp_json_reader *json,
                                                      const uint8_t *at);

/* Returns the end of the token at `at`, and leaves json->at on its start, wherever that now is. */
const uint8_t *flp_json_scan_carefully(struct flp_json_reader *json, const uint8_t *at,
                                       flp_json_scanner *scan);

/* Lets the input drop what has been read. */
static inline void flp_json_let_go(struct flp_json_reader *json)
{
    if (json->only_peeks)
        return;
    flp_input_skip(json->in, (size_t)(json->at - json->start));
    json->start = json->at;
}

#endif
