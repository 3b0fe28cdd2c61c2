#include "gstreamer/turns.h"

struct sleep turns_explain(const struct call *call)
{
    if (call->sleep.reason != FLP_WAIT_JOIN || !call->inlet)
        return call->sleep;
    const uint64_t packed =
        atomic_load_explicit(&call->inlet->element->obstacle, memory_order_relaxed);
    return packed ? waiting_for((enum flp_wait_reason)(packed >> 32), (flp_place)packed)
                  : call->sleep;
}

static struct obstacle own_obstacle(const struct call *call, int64_t ns)
{
    const struct element *element = call->inlet->element;
    if (call->record != CALL_SPAN)
        return (struct obstacle){ ns, FLP_WAIT_FULL, call->inlet->in.stream };
    if (call->self_ns >= ns / 2)
        return (struct obstacle){ ns, FLP_WAIT_LOCK, element->stage };
    return call->sleep.is_waiting ? (struct obstacle){ ns, call->sleep.reason, call->sleep.on }
                                  : (struct obstacle){ ns, FLP_WAIT_CLOCK, element->stage };
}

void turns_leave(struct thread *thread, int64_t now)
{
    struct call *call = thread_top(thread), *outer = thread->depth > 1 ? call - 1 : NULL;
    struct element *element = call->record == CALL_PASSING ? NULL : call->inlet->element;
    const int64_t length = now - call->began, own_ns = length - call->nested_ns;
    if (element && element->traits.takes_turns) {
        if (call->obstacle.on)
            atomic_store_explicit(&element->obstacle,
                                  (uint64_t)call->obstacle.reason << 32 | call->obstacle.on,
                                  memory_order_relaxed);
    } else if (element && own_ns > call->obstacle.ns) {
        call->obstacle = own_obstacle(call, own_ns);
    }
    if (!outer || !outer->in_turn)
        return;
    outer->nested_ns += length;
    if (call->obstacle.ns > outer->obstacle.ns)
        outer->obstacle = call->obstacle;
}
