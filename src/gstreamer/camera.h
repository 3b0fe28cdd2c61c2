/* Network cameras: bins such as rtspsrc, which make sources of their own for each connection.
 * Those go by the bin's name, since theirs are numbered by chance, or all alike. */
#ifndef FLP_GSTREAMER_CAMERA_H
#define FLP_GSTREAMER_CAMERA_H

#include "gstreamer/traits.h"

/* A reference to the one that the pad of a source or a sink is in, or NULL. */
GstObject *camera_around(GstPad *pad);

/* Whether this element or pad of a camera only keeps the connection up: it sends reports, or makes
 * the few packets that open a firewall. */
bool camera_keeps_house_with(GstObject *owner, enum role role);

/* What the pad carries, as "audio" or "rtcp"; NULL for pictures. The text lasts for good. */
const char *camera_medium_of(GstPad *pad);

#endif
