/* Numbers from the text of a JSON number, or of a string that holds one. Each function is false
 * unless all of the text is such a number and it fits. */
#ifndef FLP_FORMATS_JSON_DECIMAL_H
#define FLP_FORMATS_JSON_DECIMAL_H

#include "base/bytes.h"

#define FLP_NS_DIGITS_IN_US 3

/* The number times 10^scale, exactly, with a half rounded away from zero: "1.5e3" microseconds at
 * scale 3 are 1500000 ns. It is never INT64_MIN, so it cannot be taken for FLP_UNKNOWN. */
bool flp_decimal_scaled(struct flp_bytes text, int scale, int64_t *out);

/* These two take only digits, and the first a minus sign. */
bool flp_decimal_signed(struct flp_bytes text, int64_t *out);
bool flp_decimal_unsigned(struct flp_bytes text, uint64_t *out);

/* The nearest double, whatever the locale. It takes NaN, Infinity and -Infinity too. */
bool flp_decimal_real(struct flp_bytes text, double *out);

#endif
