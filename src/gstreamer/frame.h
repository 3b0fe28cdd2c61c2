/* What a buffer looked like as it passed a pad: enough to know it again without holding it. */
#ifndef FLP_GSTREAMER_FRAME_H
#define FLP_GSTREAMER_FRAME_H

#include "gstreamer/times.h"

#include <gst/gst.h>

#include <stdbool.h>

/* A buffer list is one frame, with the times of its first buffer. */
struct frame {
    const void *address; /* of the buffer or list; only ever compared */
    const void *memory;  /* its first block, which shallow copies share; only ever compared */
    size_t size;
    GstClockTime pts;
    int64_t start;    /* the PTS as running time, or NO_TIME */
    int64_t decode;   /* the same for the DTS, where there is one; otherwise `start` */
    int64_t duration; /* 0 if unknown */
    uint32_t pieces;  /* the length of a list; 0 for a buffer */
};

/* Without a `segment` in time format the frame has no running times. */
void frame_from_buffer(struct frame *frame, GstBuffer *buffer, const GstSegment *segment);
void frame_from_list(struct frame *frame, GstBufferList *list, const GstSegment *segment);

/* Applies a pad's offset to the running times. */
void frame_shift(struct frame *frame, int64_t offset);

/* Evidence that `output` was made from `input`. */
typedef bool frame_test(const struct frame *input, const struct frame *output);

/* An address alone proves nothing: pools and malloc() hand the same few out again and again. */
static inline bool frame_same_buffer(const struct frame *input, const struct frame *output)
{
    return input->address == output->address && input->pts == output->pts &&
           input->size == output->size;
}

static inline bool frame_same_memory(const struct frame *input, const struct frame *output)
{
    return input->memory && input->memory == output->memory && input->size == output->size;
}

static inline bool frame_same_start(const struct frame *input, const struct frame *output)
{
    return input->start != NO_TIME && input->start == output->start;
}

static inline bool frame_same_pts(const struct frame *input, const struct frame *output)
{
    return GST_CLOCK_TIME_IS_VALID(input->pts) && input->pts == output->pts;
}

/* Whether `time` comes before the end of `frame`, by more than timestamps are rounded. */
bool frame_reaches(const struct frame *frame, int64_t time);

#endif
