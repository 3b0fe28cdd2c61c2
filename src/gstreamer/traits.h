/* What can be told about an element from its type, before any buffer has passed. */
#ifndef FLP_GSTREAMER_TRAITS_H
#define FLP_GSTREAMER_TRAITS_H

#include <flowprof/flowprof.h>

#include <gst/gst.h>

enum role {
    ROLE_FILTER, /* each output comes from the inputs of one pad */
    ROLE_SOURCE,
    ROLE_SINK,
    ROLE_QUEUE,
    ROLE_MIXER,   /* blends the inputs that share a time */
    ROLE_MUXER,   /* interleaves its inputs */
    ROLE_BATCHER, /* bundles its inputs, as DeepStream's nvstreammux does */
    ROLE_GHOST    /* a pad on the boundary of a bin */
};

struct traits {
    enum role role;
    enum flp_drop_reason skips; /* why it would leave an input out */
    bool prompt;                /* passes an input on within the call, or never */
    bool reorders;              /* may emit a later input first */
    bool retimes;               /* gives the same data a new timestamp */
    bool assembles;             /* an output takes in everything that came before it */
    bool demuxes;               /* cuts frames out of a container */
    bool parses;                /* cuts frames out of bytes, if bytes are what it gets */
    bool delays;                /* its own thread sleeps on purpose, not for a device */
    bool many_inputs, many_outputs;
    bool takes_turns; /* its inputs' threads pass one at a time, through all that follows it */
    bool may_unbatch; /* has many outputs, and is no mere tee */
    bool aggregates;  /* a GstAggregator: known to push from its own thread */
    bool plays_audio;
    bool faces_app; /* appsink or appsrc */
    bool fed;       /* a source that passes on what other code gives it */
};

/* `owner` is an element, or a pad that is a ghost or has no element. */
struct traits traits_of(GstObject *owner);

/* The factory's name, or the type's for an object that was made without one. */
const char *traits_type_name(GstObject *owner);

/* A copy of the first structure of the pad's present caps, or NULL. */
GstStructure *traits_format_of(GstPad *pad);

/* Whether its class, such as "Codec/Decoder/Video", contains `words`. */
bool traits_class_has(GstElement *element, const char *words);

/* A numeric, boolean or enumerated property, or 0 if the object has none of that name. */
uint64_t traits_number(gpointer object, const char *property);

#endif
