/* The one definition of the tables. Scripts rely on these names: add freely, but never rename or
 * remove one. Every table begins with `run`, which schema.h adds. */
#ifndef FLP_PRESENT_TABLES_COLUMNS_H
#define FLP_PRESENT_TABLES_COLUMNS_H

/* clang-format off */
#define FLP_TABLES(T) \
    T(RUNS, runs, "A row for each run.") \
    T(METADATA, metadata, "A row for each key of a run's metadata.") \
    T(STAGES, stages, "A row for each stage that worked, as in `summary`.") \
    T(PATHS, paths, "A row for each source and sink that items passed between, as in `summary`.") \
    T(SPANS, spans, "A row for each execution of a stage.") \
    T(ITEMS, items, "A row each time that a source's item reaches a sink or is dropped.") \
    T(CAUSES, causes, "A row for each part of an item's latency, as in `why --item`.") \
    T(LINKS, links, "A row for each span that another depends on.") \
    T(COUNTERS, counters, "A row for each sample of a counter.") \
    T(ATTRIBUTES, attributes, "A row for each attribute of a span or an instant.")

#define FLP_RUNS_COLUMNS(C) \
    C(name, TEXT, "its file, or the first of its files") \
    C(format, TEXT, "the format that it was first read from") \
    C(weight, INTEGER, "from `merge`; no other figure is multiplied by it") \
    C(summary_only, INTEGER, "1 if its events were not kept") \
    C(damaged, INTEGER, "1 if part of it could not be read") \
    C(duration_ns, INTEGER, "from its first span, wait or item to its last") \
    C(lost_events, INTEGER, "how many the recorder had to drop") \
    C(bottleneck, TEXT, "the stage that limits it, if any does")

#define FLP_METADATA_COLUMNS(C) \
    C(key, TEXT, "as `info` shows it") \
    C(value, TEXT, "always text, so cast it to compare numbers")

#define FLP_STAGES_COLUMNS(C) \
    C(stage, TEXT, "its name, with as much of its scope as makes it unique in the run") \
    C(scope, TEXT, "what it lies in, such as a bin") \
    C(type, TEXT, "such as an element's factory") \
    C(calls, INTEGER, "its finished spans of kind `process`") \
    C(total_ns, INTEGER, "their time, with nested spans and without waiting") \
    C(self_ns, INTEGER, "the same without nested spans") \
    C(p50_ns, INTEGER, "the median self time of a call, within 1%") \
    C(p99_ns, INTEGER, "its 99th percentile, within 1%") \
    C(max_ns, INTEGER, "the longest") \
    C(open_ns, INTEGER, "the self time of setting up") \
    C(close_ns, INTEGER, "the self time of shutting down")

#define FLP_PATHS_COLUMNS(C) \
    C(source, TEXT, "where the items were born") \
    C(sink, TEXT, "where they arrived") \
    C(items, INTEGER, "how many did") \
    C(fps, REAL, "their rate at the sink") \
    C(latency_mean_ns, INTEGER, "from birth to arrival") \
    C(latency_p50_ns, INTEGER, "the median, within 1%") \
    C(latency_p99_ns, INTEGER, "the 99th percentile, within 1%") \
    C(latency_max_ns, INTEGER, "the longest")

#define FLP_SPANS_COLUMNS(C) \
    C(span, INTEGER, "its number in the run, from 1") \
    C(parent, INTEGER, "the span that it lies in") \
    C(stage, TEXT, "as in `stages`") \
    C(kind, TEXT, "`process`, `open` or `close`") \
    C(asynchronous, INTEGER, "1 if it occupies no thread") \
    C(finished, INTEGER, "0 if a gap or the end of the run or window cut it off") \
    C(start_ns, INTEGER, "since the start of the run") \
    C(end_ns, INTEGER, "since the start of the run") \
    C(duration_ns, INTEGER, "from start to end") \
    C(total_ns, INTEGER, "the same without waiting") \
    C(self_ns, INTEGER, "the same without waiting or nested spans") \
    C(item, INTEGER, "the id of the item that it names") \
    C(thread, TEXT, "the name of its thread or device stream") \
    C(tid, INTEGER, "that thread's id") \
    C(process, TEXT, "the name of its process") \
    C(pid, INTEGER, "that process's id") \
    C(rank, INTEGER, "in a training job") \
    C(node, INTEGER, "its id in that rank's execution trace") \
    C(role, TEXT, "of a node: `compute`, `memory`, `exchange`, `runtime`, `range`, `step`, `note` or `step_end`")

#define FLP_ITEMS_COLUMNS(C) \
    C(journey, INTEGER, "this row's number in the run, from 1") \
    C(source, TEXT, "where it was born") \
    C(number, INTEGER, "among that source's items, from 0") \
    C(item, INTEGER, "the id that it was born with") \
    C(sink, TEXT, "where it arrived") \
    C(dropped_in, TEXT, "or else the stage or stream that dropped it") \
    C(drop_reason, TEXT, "why that did") \
    C(born_ns, INTEGER, "since the start of the run") \
    C(end_ns, INTEGER, "when it arrived or was dropped") \
    C(latency_ns, INTEGER, "from birth to arrival") \
    C(lag_ns, INTEGER, "from its due time to its birth")

#define FLP_CAUSES_COLUMNS(C) \
    C(journey, INTEGER, "as in `items`") \
    C(source, TEXT, "as in `items`") \
    C(sink, TEXT, "as in `items`") \
    C(part, INTEGER, "its place in the journey, from 1") \
    C(stage, TEXT, "the stage that is charged") \
    C(kind, TEXT, "`work`, `queue`, `hold`, `pace`, `wake` or `unknown`") \
    C(stream, TEXT, "the stream that the item was in") \
    C(awaited, TEXT, "the source or stream that a hold waited for") \
    C(duration_ns, INTEGER, "a journey's parts sum to its latency")

#define FLP_LINKS_COLUMNS(C) \
    C(from_span, INTEGER, "the span that is depended on") \
    C(to_span, INTEGER, "the span that depends on it") \
    C(from_stage, TEXT, "the first one's stage") \
    C(to_stage, TEXT, "the second one's stage") \
    C(kind, TEXT, "`item` in a pipeline; `data`, `control`, `order`, `launch` or `await` in a job") \
    C(inferred, INTEGER, "1 if the input suggests it and does not record it")

#define FLP_COUNTERS_COLUMNS(C) \
    C(counter, TEXT, "its name") \
    C(time_ns, INTEGER, "since the start of the run") \
    C(value, REAL, "from then on")

#define FLP_ATTRIBUTES_COLUMNS(C) \
    C(span, INTEGER, "the span that it describes") \
    C(instant, TEXT, "or else the name of the instant") \
    C(time_ns, INTEGER, "since the start of the run") \
    C(key, TEXT, "its name") \
    C(int_value, INTEGER, "its value, if that is an integer") \
    C(real_value, REAL, "if it is a real number") \
    C(text_value, TEXT, "if it is text")
/* clang-format on */

#endif
