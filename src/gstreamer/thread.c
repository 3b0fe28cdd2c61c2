#include "gstreamer/thread.h"

#include "gstreamer/turns.h"

/* The thread's CPU clock costs a system call. No sleep is shorter than this, so a shorter stretch
 * needs no reading, and a reading this fresh is still good. */
#define SHORTEST_SLEEP MICROSECONDS(20)

/* A minor event that takes longer was held up: by a blocked pad, a full queue or a sibling. */
#define LONGEST_MINOR_EVENT MILLISECONDS(1)

_Thread_local struct thread *this_thread;

static void abandon_calls(struct thread *thread)
{
    while (thread->depth > 0)
        port_unref(thread->calls[--thread->depth].inlet);
}

static void on_thread_exit(gpointer data)
{
    struct thread *thread = data;
    this_thread = NULL;
    abandon_calls(thread);
    g_array_unref(thread->lineage.parents);
    g_array_unref(thread->lineage.receipts);
    g_array_unref(thread->lineage.spent);
    g_free(thread->batch.frames);
    g_free(thread->calls);
    g_free(thread);
}

static struct thread *thread_new(void)
{
    static GPrivate owned = G_PRIVATE_INIT(on_thread_exit);
    struct thread *thread = g_new0(struct thread, 1);
    thread->lineage = (struct lineage){
        .parents = g_array_new(FALSE, FALSE, sizeof(flp_item)),
        .receipts = g_array_new(FALSE, FALSE, sizeof(struct receipt)),
        .spent = g_array_new(FALSE, FALSE, sizeof(flp_item)),
    };
    g_private_set(&owned, thread);
    return thread;
}

struct thread *thread_prepare(void)
{
    if (!this_thread)
        this_thread = thread_new();
    struct thread *thread = this_thread;
    abandon_calls(thread);
    thread->runner = NULL;
    thread->queried = NULL;
    thread->epoch = recording_epoch;
    return thread;
}

static void read_cpu_clock(struct thread *thread, int64_t now)
{
    thread->cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    thread->cpu_read_at = now;
}

static void start_metering(struct thread *thread, int64_t now)
{
    if (now - thread->cpu_read_at > SHORTEST_SLEEP)
        read_cpu_clock(thread, now);
}

int64_t thread_slept(struct thread *thread, int64_t now)
{
    const int64_t length = now - thread->since;
    if (length <= SHORTEST_SLEEP)
        return 0;
    if (thread->cpu_read_at == now)
        return thread->slept;
    const int64_t elapsed = now - thread->cpu_read_at, cpu_before = thread->cpu_ns;
    read_cpu_clock(thread, now);
    const int64_t slept = elapsed - (thread->cpu_ns - cpu_before);
    thread->slept = CLAMP(slept, 0, length);
    return thread->slept;
}

void thread_start_stretch(struct thread *thread, int64_t now)
{
    const struct call *call = thread_top(thread);
    thread->since = now;
    if (!call || call->sleep.is_waiting || call->meters)
        start_metering(thread, now);
    if (call && call->samples_cpu)
        flp_sample_cpu();
}

static bool was_held_up(const struct thread *thread, const struct call *call, int64_t now)
{
    return now - MAX(thread->since, call->began) > LONGEST_MINOR_EVENT;
}

bool thread_has_time_to_tell(struct thread *thread, int64_t now)
{
    const struct call *call = thread_top(thread);
    return call && (call->record != CALL_SILENT || was_held_up(thread, call, now));
}

static int64_t time_waited(struct thread *thread, const struct call *call, int64_t now)
{
    if (call->record != CALL_SILENT)
        return thread_slept(thread, now) - call->sleep.except_ns;
    return was_held_up(thread, call, now) ? now - MAX(thread->since, call->began) : 0;
}

void thread_end_stretch(struct thread *thread, int64_t now)
{
    struct call *call = thread_top(thread);
    if (!call)
        return;
    const int64_t waited = G_UNLIKELY(call->sleep.is_waiting) ? time_waited(thread, call, now) : 0;
    if (waited > 0) {
        const struct sleep sleep = turns_explain(call);
        flp_waited(sleep.reason, sleep.on, (uint64_t)waited);
    }
    if (call->samples_cpu)
        flp_sample_cpu();
    call->self_ns += now - thread->since - MAX(waited, 0);
}

struct call *thread_open_call(struct thread *thread, const GstPad *pad, enum cargo cargo,
                              int64_t now)
{
    if (G_UNLIKELY(thread->depth == thread->capacity)) {
        thread->capacity = MAX(2 * thread->capacity, 16);
        thread->calls = g_renew(struct call, thread->calls, thread->capacity);
    }
    struct call *call = &thread->calls[thread->depth++];
    /* Copying is several times quicker than the string instruction that clears this much. */
    static const struct call blank = { .meters_gap = true };
    *call = blank;
    call->pad = pad;
    call->cargo = cargo;
    call->began = now;
    if (thread->depth == 1)
        call->runner = runner_of(pad);
    return call;
}

void thread_begin_span(struct thread *thread, enum flp_span_kind kind, int64_t now)
{
    struct call *call = thread_top(thread);
    const struct element *element = call->inlet->element;
    call->record = CALL_SPAN;
    call->meters = element->fills_pool;
    call->samples_cpu = kind == FLP_SPAN_PROCESS && element_is_slow(element);
    if (kind == FLP_SPAN_PROCESS)
        flp_begin(element->stage, call->item);
    else
        flp_begin_kind(element->stage, 0, kind);
    thread_start_stretch(thread, now);
}

void thread_begin_wait(struct thread *thread, flp_stream stream, int64_t now)
{
    struct call *call = thread_top(thread);
    call->record = CALL_WAIT;
    call->sleep.is_waiting = false;
    flp_wait(FLP_WAIT_FULL, stream);
    thread_start_stretch(thread, now);
}

/* Whether the stretch from before the call is still the one to describe after it. */
static bool stretch_runs_on(const struct thread *thread, const struct call *call, int64_t now)
{
    return call->record == CALL_SILENT && thread->since < call->began &&
           !(call->sleep.is_waiting && was_held_up(thread, call, now)) &&
           (thread->depth > 0 || thread->runner == call->runner);
}

void thread_close_call(struct thread *thread, GstFlowReturn flow, int64_t now)
{
    const struct call *call = &thread->calls[--thread->depth];
    if (call->record == CALL_SPAN || call->record == CALL_PROBE)
        flp_end();
    else if (call->record == CALL_WAIT || (call->record == CALL_BARE && call->app_asked))
        flp_resume();
    port_unref(call->inlet);

    if (!stretch_runs_on(thread, call, now)) {
        if (thread->depth > 0 || call->meters_gap)
            thread_start_stretch(thread, now);
        else
            thread->since = now;
    }
    if (call->samples_gap)
        flp_sample_cpu();
    if (thread->depth == 0) {
        const bool carries_on = flow >= GST_FLOW_NOT_LINKED && !call->ends_stream;
        thread->runner = carries_on ? call->runner : NULL;
    }
}
