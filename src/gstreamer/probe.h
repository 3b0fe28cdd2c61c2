/* A push into a stream over pads that have probes. The probes run after the hook, so the push is
 * not all waiting, and a stream has no span to count their work in. */
#ifndef FLP_GSTREAMER_PROBE_H
#define FLP_GSTREAMER_PROBE_H

#include "gstreamer/thread.h"

/* Whether the inlet's probes have shown that they take time, and have a stage for it. Inputs are
 * then sent to the stream only once the probes are done with them. */
static inline bool probe_has_stage(const struct port *inlet)
{
    return inlet->in.probe != 0;
}

/* For the thread's innermost call, once its input is in the backlog. */
void probe_enter(struct thread *thread, bool has_stage, int64_t now);

/* After the call's last stretch has ended. */
void probe_leave(const struct call *call);

#endif
