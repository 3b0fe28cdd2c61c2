/* How flowprof marks a whole number that is not known. For real numbers it is NAN. */
#ifndef FLOWPROF_UNKNOWN_H
#define FLOWPROF_UNKNOWN_H

#include <stdint.h>

#define FLP_UNKNOWN INT64_MIN

#endif
