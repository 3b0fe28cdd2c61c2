/* Decodes the next chunk of events on another thread, while the reader's is busy with this one.
 * It is only a cache: whatever it does not have, or found fault with, the reader decodes itself. */
#ifndef FLP_FORMATS_NATIVE_AHEAD_H
#define FLP_FORMATS_NATIVE_AHEAD_H

#include "base/array.h"
#include "formats/native/scan.h"
#include "model/consumer.h"

#include <pthread.h>

struct flp_decoded_chunk {
    FLP_ARRAY(struct flp_event) events; /* with the file's ids */

    uint64_t offset;
    struct flp_chunk header;
    struct flp_buffer stored;
    struct flp_unpacker unpacker;
    pthread_t thread;
    bool is_running, is_sound;
};

/* A zeroed one is ready. */
struct flp_read_ahead {
    struct flp_decoded_chunk slots[2];
    size_t latest;
};

/* With the input at a chunk of events: begins on the next, if `out` wants that, and gives the
 * events of this one, or NULL. They last until the next call. Views of the input do not outlast
 * this. */
struct flp_decoded_chunk *flp_read_ahead_step(struct flp_read_ahead *ahead, struct flp_input *in,
                                              const struct flp_chunk *chunk,
                                              const struct flp_consumer *out);

void flp_read_ahead_free(struct flp_read_ahead *ahead);

#endif
