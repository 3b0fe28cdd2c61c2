/* The formats that flowprof reads. A new one is a reader and a row in registry.c. */
#ifndef FLP_FORMATS_REGISTRY_H
#define FLP_FORMATS_REGISTRY_H

#include "formats/input.h"
#include "model/catalog.h"
#include "model/consumer.h"

struct flp_format {
    const char *name; /* accepted by --format, and shown in results */
    bool (*recognizes)(struct flp_bytes start);
    /* After FLP_ERR_DAMAGED, `out` has had everything that could be read. */
    enum flp_status (*read)(struct flp_input *in, struct flp_catalog *catalog,
                            struct flp_consumer *out, struct flp_error *err);
};

/* NULL past the last one. */
const struct flp_format *flp_format_at(size_t index);

/* Tells the format by content; `*format` is NULL if it is none of ours. */
enum flp_status flp_format_detect(struct flp_input *in, const struct flp_format **format,
                                  struct flp_error *err);

/* Reads `in` as `format`, or as whatever it is if that is NULL. */
enum flp_status flp_import(struct flp_input *in, const struct flp_format *format,
                           struct flp_catalog *catalog, struct flp_consumer *out,
                           struct flp_error *err);

#endif
