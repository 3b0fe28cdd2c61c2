/* What the tracer knows of NVIDIA DeepStream, whose headers and libraries it does not need. */
#ifndef FLP_GSTREAMER_DEEPSTREAM_H
#define FLP_GSTREAMER_DEEPSTREAM_H

#include <gst/gst.h>

#include <stdint.h>

struct batch_frame {
    int64_t pad;      /* the N of the muxer's sink_N and the demuxer's src_N */
    GstClockTime pts; /* from before the muxer */
};

struct batch {
    struct batch_frame *frames;
    size_t count, capacity;
};

enum batch_status { BATCH_ABSENT, BATCH_UNSOUND, BATCH_READ };

/* Once, before any other call. */
void deepstream_init(void);

/* Lists the frames in a buffer, which may be NULL. Unless they were read, `batch` is left empty. */
enum batch_status deepstream_read_batch(GstBuffer *buffer, struct batch *batch);

/* The frame's place in the batch, or -1. */
int64_t deepstream_part(const struct batch *batch, int64_t pad, GstClockTime pts);

/* The model that an inference element runs, for the caller to free; NULL for anything else. */
char *deepstream_model_name(GstObject *element);

#endif
