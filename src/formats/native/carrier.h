/* The metadata of a .flowprof file of one run, read and replaced without decoding an event. */
#ifndef FLP_FORMATS_NATIVE_CARRIER_H
#define FLP_FORMATS_NATIVE_CARRIER_H

#include "formats/format.h"

extern const struct flp_carrier flp_native_carrier;

#endif
