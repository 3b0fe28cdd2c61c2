#include "gstreamer/frame.h"

/* Signed, because a DTS or a clipped frame can lie before its segment. */
static int64_t running_time(const GstSegment *segment, GstClockTime position)
{
    if (!GST_CLOCK_TIME_IS_VALID(position) || !segment || segment->format != GST_FORMAT_TIME)
        return NO_TIME;
    guint64 magnitude = 0;
    const int sign =
        gst_segment_to_running_time_full(segment, GST_FORMAT_TIME, position, &magnitude);
    return sign != 0 && magnitude < TIME_LIMIT ? sign * (int64_t)magnitude : NO_TIME;
}

void frame_from_buffer(struct frame *frame, GstBuffer *buffer, const GstSegment *segment)
{
    const guint blocks = gst_buffer_n_memory(buffer);
    const GstMemory *memory = blocks ? gst_buffer_peek_memory(buffer, 0) : NULL;
    const int64_t start = running_time(segment, GST_BUFFER_PTS(buffer));
    const int64_t decode = running_time(segment, GST_BUFFER_DTS(buffer));
    const GstClockTime duration = GST_BUFFER_DURATION(buffer);
    *frame = (struct frame){
        .address = buffer,
        .memory = memory,
        .size = blocks > 1 ? gst_buffer_get_size(buffer) : (memory ? memory->size : 0),
        .pts = GST_BUFFER_PTS(buffer),
        .start = start,
        .decode = decode != NO_TIME ? decode : start,
        .duration = duration < TIME_LIMIT ? (int64_t)duration : 0,
    };
}

void frame_from_list(struct frame *frame, GstBufferList *list, const GstSegment *segment)
{
    const guint length = gst_buffer_list_length(list);
    if (length > 0)
        frame_from_buffer(frame, gst_buffer_list_get(list, 0), segment);
    else
        *frame = (struct frame){ .pts = GST_CLOCK_TIME_NONE, .start = NO_TIME, .decode = NO_TIME };
    frame->address = list;
    frame->pieces = length;
}

void frame_shift(struct frame *frame, int64_t offset)
{
    offset = CLAMP(offset, -TIME_LIMIT, TIME_LIMIT);
    if (frame->start != NO_TIME)
        frame->start += offset;
    if (frame->decode != NO_TIME)
        frame->decode += offset;
}

bool frame_reaches(const struct frame *frame, int64_t time)
{
    const int64_t start = frame->start;
    if (time == NO_TIME || start == NO_TIME)
        return false;
    const int64_t rounding = MIN(frame->duration / 8, MILLISECONDS(1));
    return time <= start || time < start + frame->duration - rounding;
}
