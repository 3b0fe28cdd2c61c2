/* Turns a message in JSON into its record. */
#ifndef FLP_FORMATS_CHAKRA_JSON_PARSER_H
#define FLP_FORMATS_CHAKRA_JSON_PARSER_H

#include "formats/chakra/json.h"
#include "formats/json/reader.h"

/* Takes the value that is due, and appends to `out`. A fault becomes the reader's error. */
void flp_et_parse_json(struct flp_json_reader *json, enum et_message message,
                       struct flp_buffer *out);

/* The same for the value of a member that the schema lacks: it becomes an attribute in `field`. */
void flp_et_parse_loose_member(struct flp_json_reader *json, struct flp_bytes name, uint32_t field,
                               struct flp_buffer *out);

#endif
