#include "gstreamer/rtp.h"

#define HEADER_BYTES 12
#define VIDEO_CLOCK_RATE 90000

/* A packet that is overtaken by more frames than this counts as a frame of its own. */
#define OPEN_FRAMES 4

/* The camera's clock drifts from ours, so the least delay is that of the last one or two eras. */
#define ERA MILLISECONDS(10000)

struct header {
    uint32_t timestamp, sender;
};

struct schedule {
    struct header latest;
    uint64_t ticks; /* from the first timestamp to the latest */
    int64_t era_start, least_delay, earlier_least_delay;
    int64_t lag;
};

struct rtp_stream {
    struct open_frame {
        struct header header;
        flp_item item;
    } frames[OPEN_FRAMES];
    size_t begun;
    struct schedule schedule;
};

uint32_t rtp_picture_rate(const GstStructure *format)
{
    if (!format || !g_str_has_suffix(gst_structure_get_name(format), "rtp") ||
        g_strcmp0(gst_structure_get_string(format, "media"), "audio") == 0)
        return 0;
    int rate = 0;
    gst_structure_get_int(format, "clock-rate", &rate);
    return rate > 0 ? (uint32_t)rate : VIDEO_CLOCK_RATE;
}

/* RTCP may share the port. Its packet types fall where no payload type may (RFC 5761). */
static bool read_header(GstBuffer *packet, struct header *header)
{
    guint8 bytes[HEADER_BYTES];
    if (gst_buffer_extract(packet, 0, bytes, sizeof bytes) != sizeof bytes)
        return false;
    *header = (struct header){ GST_READ_UINT32_BE(bytes + 4), GST_READ_UINT32_BE(bytes + 8) };
    const unsigned version = bytes[0] >> 6;
    return version == 2 && (bytes[1] < 192 || bytes[1] > 223);
}

static void restart(struct schedule *schedule, struct header header, int64_t now)
{
    *schedule = (struct schedule){
        .latest = header, .era_start = now, .least_delay = now, .earlier_least_delay = now
    };
}

static void advance(struct schedule *schedule, struct header header, uint32_t rate, int64_t now)
{
    schedule->ticks += header.timestamp - schedule->latest.timestamp;
    schedule->latest = header;
    const int64_t delay = now - (int64_t)gst_util_uint64_scale(schedule->ticks, GST_SECOND, rate);
    if (now - schedule->era_start > ERA) {
        schedule->era_start = now;
        schedule->earlier_least_delay = schedule->least_delay;
        schedule->least_delay = delay;
    }
    schedule->least_delay = MIN(schedule->least_delay, delay);
    schedule->lag = delay - MIN(schedule->least_delay, schedule->earlier_least_delay);
}

/* A frame that is sent after later ones, as a B-frame is, is no later than they were. */
static int64_t lag_of(struct rtp_stream *stream, struct header header, uint32_t rate, int64_t now)
{
    struct schedule *schedule = &stream->schedule;
    const int64_t step = (int32_t)(header.timestamp - schedule->latest.timestamp);
    if (stream->begun == 0 || header.sender != schedule->latest.sender || step < -(int64_t)rate)
        restart(schedule, header, now);
    else if (step > 0)
        advance(schedule, header, rate, now);
    return schedule->lag;
}

static struct open_frame *find_frame(struct rtp_stream *stream, struct header header)
{
    for (size_t i = 0; i < MIN(stream->begun, OPEN_FRAMES); i++)
        if (stream->frames[i].header.timestamp == header.timestamp &&
            stream->frames[i].header.sender == header.sender)
            return &stream->frames[i];
    return NULL;
}

static struct open_frame *begin_frame(struct rtp_stream *stream, struct header header,
                                      const struct output *output, flp_stage source)
{
    const int64_t lag = lag_of(stream, header, output->outlet->out.rtp_rate, output->now);
    struct open_frame *frame = &stream->frames[stream->begun++ % OPEN_FRAMES];
    flp_release(frame->item);
    *frame = (struct open_frame){ header, flp_born_due(source, clock_ns(CLOCK_MONOTONIC) - lag) };
    return frame;
}

flp_item rtp_emit(const struct output *output, flp_stage source)
{
    struct element *element = output->outlet->element;
    struct header header;
    if (!read_header(output->buffer, &header))
        return 0;
    if (!element->rtp)
        element->rtp = g_new0(struct rtp_stream, 1);
    const struct open_frame *frame = find_frame(element->rtp, header);
    if (!frame)
        frame = begin_frame(element->rtp, header, output, source);
    return flp_derive(&frame->item, 1);
}

void rtp_finish(struct element *element)
{
    for (size_t i = 0; element->rtp && i < OPEN_FRAMES; i++)
        flp_release(element->rtp->frames[i].item);
    g_clear_pointer(&element->rtp, g_free);
}
