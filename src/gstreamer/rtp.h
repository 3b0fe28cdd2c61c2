/* A source of RTP packets gives birth to frames, not packets: a frame is born with the first
 * packet that has its timestamp, and each packet is derived from it. */
#ifndef FLP_GSTREAMER_RTP_H
#define FLP_GSTREAMER_RTP_H

#include "gstreamer/output.h"

/* The clock rate of RTP packets that may hold pictures; 0 for any other format, or for none. */
uint32_t rtp_picture_rate(const GstStructure *format);

/* ---- These need the element's lock. ---- */

/* The item of the packet that is the output's buffer; 0 if it has no RTP header. */
flp_item rtp_emit(const struct output *output, flp_stage source);

/* No more packets will come for the frames that the element has begun, if it has any. */
void rtp_finish(struct element *element);

#endif
