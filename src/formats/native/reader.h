/* Reads a .flowprof file in fixed memory, stepping over whatever is damaged. */
#ifndef FLP_FORMATS_NATIVE_READER_H
#define FLP_FORMATS_NATIVE_READER_H

#include "formats/input.h"
#include "model/catalog.h"
#include "model/consumer.h"

bool flp_native_recognizes(struct flp_bytes start);

enum flp_status flp_native_read(struct flp_input *in, struct flp_catalog *catalog,
                                struct flp_consumer *out, struct flp_error *err);

#endif
