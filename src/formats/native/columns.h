/* The payload of an events chunk: five columns, each coded against what came before it.
 * An event decodes without knowing its kind, so a reader passes over new ones unharmed. */
#ifndef FLP_FORMATS_NATIVE_COLUMNS_H
#define FLP_FORMATS_NATIVE_COLUMNS_H

#include "model/event.h"

enum flp_column {
    FLP_COLUMN_SHAPE, /* kinds, tracks, subjects and details: they repeat, so they pack well */
    FLP_COLUMN_TIME,
    FLP_COLUMN_ITEM,
    FLP_COLUMN_VALUE,
    FLP_COLUMN_DATA,
    FLP_COLUMNS
};

/* What both sides remember within a chunk. Tracks and sites that share a slot cost only bytes. */
struct flp_column_predictor {
    uint32_t track;
    struct flp_track_memory {
        uint64_t time, item;
        uint32_t site; /* the kind and subject of its last event */
    } tracks[256];
    uint64_t delay_after_site[4096];
};

struct flp_column_encoder {
    struct flp_column_predictor predictor;
    struct flp_buffer columns[FLP_COLUMNS];
    size_t count;
};

/* Starts a chunk whose events come at or after `start`. A zeroed encoder needs this first. */
void flp_columns_restart(struct flp_column_encoder *encoder, int64_t start);

/* Fails only for want of memory. */
bool flp_columns_encode(struct flp_column_encoder *encoder, const struct flp_event *events,
                        size_t count);

void flp_columns_free(struct flp_column_encoder *encoder);

struct flp_column_decoder {
    struct flp_column_predictor predictor;
    struct flp_cursor columns[FLP_COLUMNS];
    int64_t time, watermark;
};

/* False if the payload is malformed. It must outlive the decoder and the events' `data`. */
bool flp_columns_open(struct flp_column_decoder *decoder, struct flp_bytes payload, int64_t start,
                      int64_t watermark);

/* Decodes up to `*count` events, with the file's ids, and sets how many; 0 at the end. Those
 * of a later release's kinds are left out. False if any is malformed or out of order. */
bool flp_columns_decode(struct flp_column_decoder *decoder, struct flp_event *events,
                        size_t *count);

#endif
