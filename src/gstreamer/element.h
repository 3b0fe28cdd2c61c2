/* The tracer's record of an element. It is made on first use and counts references, because an
 * element can be destroyed while a push into it is still returning. */
#ifndef FLP_GSTREAMER_ELEMENT_H
#define FLP_GSTREAMER_ELEMENT_H

#include "gstreamer/recording.h"
#include "gstreamer/traits.h"

#include <pthread.h>

struct element {
    atomic_uint references;
    GWeakRef owner;
    struct traits traits;
    char *name, *scope;
    const char *type;
    flp_stage stage;  /* 0 for queues and ghosts */
    bool keeps_house; /* for a camera, so what it handles are no frames */

    _Atomic int64_t resumed_at; /* when it last went from paused to playing */
    _Atomic int64_t typical_ns; /* a moving average of its self time per call */
    _Atomic uint64_t obstacle;  /* see turns.h */
    atomic_bool threaded;       /* it takes input on one thread and pushes from another */
    atomic_bool fills_pool;     /* it takes buffers from a pool that can run out */
    atomic_bool cuts_frames;    /* its input is bytes: these end here, and frames are born */

    /* Guards what follows and the element's ports. No other lock is taken under it, and no code
     * of GStreamer's runs that could take one. */
    pthread_mutex_t lock;
    GPtrArray *inlets;      /* of struct port, not owned */
    struct rtp_stream *rtp; /* of a source that has had RTP packets in this epoch; or NULL */
    unsigned epoch;
    bool repeats;  /* has pushed one buffer twice, so an item cannot simply travel on */
    bool forwards; /* a muxer that has pushed an input as it was */
    bool batches;  /* has pushed a buffer with DeepStream's metadata */
};

/* The record of the pad's element, or of the pad itself if it is a ghost or an orphan. Returns a
 * new reference. */
struct element *element_of_pad(GstPad *pad);

/* NULL if nothing has passed the element yet. Valid while the element is. */
struct element *element_peek(GstElement *element);

/* For declaring a stage or a source that belongs to it. */
struct flp_stage_opts element_stage_opts(const struct element *element);

struct element *element_ref(struct element *element);
void element_unref(struct element *element);

/* Forgets the inputs of an earlier recording. */
void element_start_epoch(struct element *element);

static inline void element_lock(struct element *element)
{
    pthread_mutex_lock(&element->lock);
    if (G_UNLIKELY(element->epoch != recording_epoch))
        element_start_epoch(element);
}

static inline void element_unlock(struct element *element)
{
    pthread_mutex_unlock(&element->lock);
}

static inline struct port *element_inlet(const struct element *element, size_t index)
{
    return g_ptr_array_index(element->inlets, index);
}

/* The sink pad whose name ends in `number`, or NULL. Needs the lock. */
struct port *element_inlet_numbered(const struct element *element, int64_t number);

/* The time on the pipeline's clock since its base time, or NO_TIME. Call it without the lock. */
int64_t element_running_time(GstElement *element);

/* Whether its calls run long enough to hide a reading of the thread's CPU clock. */
bool element_is_slow(const struct element *element);
void element_note_call(struct element *element, int64_t self_ns);

#endif
