/* The grammar of JSON's strings, numbers and words, in text that ends in a zero byte. */
#ifndef FLP_FORMATS_JSON_TOKEN_H
#define FLP_FORMATS_JSON_TOKEN_H

#include "base/bytes.h"

/* Returns where it stopped, and if the token is not whole there, says in `wanted` what should have
 * come. */
typedef const uint8_t *flp_json_scanner(const uint8_t *at, const char **wanted);

flp_json_scanner flp_json_scan_string; /* from its opening quote */
flp_json_scanner flp_json_scan_bare;   /* a number or a word */

/* Takes the inside of a string that has been scanned. `to` needs room for as many bytes, since no
 * escape is shorter than its meaning. Returns the end of what it stored. */
uint8_t *flp_json_unescape(struct flp_bytes text, uint8_t *to);

#endif
