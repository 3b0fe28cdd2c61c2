/* The tracer's record of a pad: an inlet for a sink pad, an outlet for a source pad. Like an
 * element's it is made on first use and can outlive its object. */
#ifndef FLP_GSTREAMER_PORT_H
#define FLP_GSTREAMER_PORT_H

#include "gstreamer/backlog.h"
#include "gstreamer/deepstream.h"
#include "gstreamer/element.h"

/* What the buffers on a pad are, going by its caps and segment. */
enum content {
    CONTENT_PIECES,   /* bytes, packets or samples, which can be joined and cut anywhere */
    CONTENT_PICTURES, /* each stands alone, so one that is passed over is lost */
    CONTENT_CONTROL   /* RTCP and the like: about the frames, and not followed */
};

/* The pool of an outlet's latest buffer. Addresses are only ever compared. */
struct outlet_pool {
    _Atomic(GstBufferPool *) address;
    atomic_uint size; /* 0 if it has no bound */
    const void *latest;
    uint64_t filled;
};

struct outlet {
    atomic_bool stale;         /* the caps or the segment have changed */
    _Atomic(GstPad *) peer;    /* the pad that `target` stands for */
    _Atomic flp_stage reaches; /* the stage behind any ghost pads */
    _Atomic flp_stream drains; /* of a queue, which is no stage */
    _Atomic flp_stage puller;  /* that has fetched bytes from it, or 0 */
    struct outlet_pool pool;
    atomic_bool live, peer_probed;
    struct port *target;
    int64_t peer_offset; /* added to running times at the other end */
    GstSegment segment;
    enum content content;
    uint32_t rtp_rate;   /* the clock rate, if its buffers are RTP packets of pictures; or 0 */
    bool pulls;          /* the element fetches its own input */
    flp_stage source;    /* of the frames born here; 0 before the first */
    int64_t least_delay; /* of a live source's frames behind their timestamps, or NO_TIME */
    int64_t time_shift;  /* from a muxer's running times to those of its inputs, or NO_TIME */
};

struct inlet {
    _Atomic flp_stream stream;
    _Atomic flp_stage from, to;
    _Atomic flp_stage probe;       /* stands for the probes before the stream, or 0 */
    _Atomic int64_t review_at;     /* when to read the element's properties again */
    _Atomic int64_t sleep_ns;      /* what identity sleeps as pretended work */
    _Atomic uint64_t probing;      /* the serial of an input that may still be in a probe, or 0 */
    _Atomic uint64_t keeps_newest; /* this many at most, if it leaks its oldest; or 0 */
    atomic_bool leaky;
    atomic_bool syncs; /* the element, though not a sink, waits for the clock */
    struct backlog backlog;
    struct batch batch; /* the frames of the latest input, for an element that may split it */
    enum content content;
    int64_t seen_from; /* an output that starts before this is made of unseen inputs; or NO_TIME */
    bool has_input;    /* in this epoch, which sets the above */
    bool ended;        /* has had its EOS */
    bool has_fed;      /* one of its inputs was found in an output */
};

/* Fields that change and are not atomic are under the element's lock. */
struct port {
    atomic_uint references;
    struct element *element;
    char *name;
    int64_t number; /* the 3 of "sink_3", or -1 */
    struct outlet out;
    struct inlet in;
};

/* Both are valid while the pad is. port_peek() gives NULL if nothing has passed it yet. */
struct port *port_of(GstPad *pad);
struct port *port_peek(GstPad *pad);

/* An inlet without a pad, where the application hands buffers to the appsrc that owns `pad`. */
struct port *port_for_app(GstPad *pad);

struct port *port_ref(struct port *port);
void port_unref(struct port *port);

/* The pad has left its element. */
void port_retire(struct port *port);

#endif
