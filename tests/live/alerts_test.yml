# For `promtool test rules`: each alert fires for the series that is at fault, and for no other.
rule_files: [../../monitoring/alerts.yml]
evaluation_interval: 15s
tests:
  - name: down
    interval: 1m
    input_series:
      - {series: 'up{job="j",instance="ours"}', values: 1 1 0x5}
      - {series: 'flowprof_build_info{job="j",instance="ours",version="1"}', values: 1 1 stale}
      - {series: 'up{job="j",instance="another"}', values: 0x7}
    alert_rule_test:
      - {eval_time: 2m, alertname: FlowprofDown, exp_alerts: []}
      - eval_time: 7m
        alertname: FlowprofDown
        exp_alerts:
          - exp_labels: {severity: critical, job: j, instance: ours}
            exp_annotations: {summary: "ours gives no figures: its pipeline or flowprof has stopped"}

  - name: stalls
    interval: 15s
    input_series:
      - {series: 'flowprof_source_stalled{source="gate"}', values: 0 0 1x6}
      - {series: 'flowprof_source_stalled{source="yard"}', values: 0 1 0 1 0 1 0 1 0}
      - {series: 'flowprof_model_source_stalled{model="cars",source="3"}', values: 1x8}
      - {series: 'flowprof_model_source_stalled{model="cars",source="4"}', values: 0x8}
      - {series: 'flowprof_bottleneck{stage="decode",verdict="stalled"}', values: 1x8}
      - {series: 'flowprof_bottleneck{stage="encode",verdict="limited"}', values: 1x8}
    alert_rule_test:
      - eval_time: 105s
        alertname: FlowprofSourceStalled
        exp_alerts:
          - exp_labels: {severity: critical, source: gate}
            exp_annotations: {summary: gate gives no frames}
      - eval_time: 1m
        alertname: FlowprofModelSourceStalled
        exp_alerts:
          - exp_labels: {severity: critical, model: cars, source: "3"}
            exp_annotations: {summary: No frame of source 3 leaves cars}
      - eval_time: 1m
        alertname: FlowprofStageStalled
        exp_alerts:
          - exp_labels: {severity: critical, stage: decode, verdict: stalled}
            exp_annotations: {summary: decode is stuck in a call}

  - name: rate
    interval: 15s
    input_series:
      - {series: 'flowprof_path_items_total{source="gate",sink="end"}', values: 0+450x160 72150+150x20}
      - {series: 'flowprof_path_items_total{source="yard",sink="end"}', values: 0+450x181}
      - {series: 'flowprof_path_items_total{source="dead",sink="end"}', values: 0+450x160 72000x20}
    alert_rule_test:
      - eval_time: 44m
        alertname: FlowprofFrameRateFell
        exp_alerts:
          - exp_labels: {severity: warning, source: gate, sink: end}
            exp_annotations: {summary: gate reaches end at only 10.0 fps}

  - name: overload
    interval: 15s
    input_series:
      - {series: 'flowprof_path_latency_seconds_bucket{source="gate",sink="end",le="0.5"}', values: 0+98x24}
      - {series: 'flowprof_path_latency_seconds_bucket{source="gate",sink="end",le="1"}', values: 0+100x24}
      - {series: 'flowprof_path_latency_seconds_bucket{source="gate",sink="end",le="+Inf"}', values: 0+100x24}
      - {series: 'flowprof_path_latency_seconds_bucket{source="yard",sink="end",le="0.5"}', values: 0+100x24}
      - {series: 'flowprof_path_latency_seconds_bucket{source="yard",sink="end",le="+Inf"}', values: 0+100x24}
      - {series: 'flowprof_dropped_items_total{where="queue0",reason="overflow"}', values: 0+30x24}
      - {series: 'flowprof_dropped_items_total{where="videorate0",reason="rate"}', values: 0+300x24}
      - {series: 'flowprof_bottleneck{instance="live",stage="detect",verdict="limited"}', values: 1x24}
      - {series: 'flowprof_falling_behind{instance="live"}', values: 1x24}
      - {series: 'flowprof_bottleneck{instance="batch",stage="detect",verdict="limited"}', values: 1x24}
      - {series: 'flowprof_falling_behind{instance="batch"}', values: 0x24}
    alert_rule_test:
      - eval_time: 5m
        alertname: FlowprofLatencyHigh
        exp_alerts:
          - exp_labels: {severity: warning, source: gate, sink: end}
            exp_annotations: {summary: p99 from gate to end is 750ms}
      - eval_time: 5m
        alertname: FlowprofDropping
        exp_alerts:
          - exp_labels: {severity: warning, where: queue0, reason: overflow}
            exp_annotations: {summary: queue0 drops 2.0 frames a second (overflow)}
      - eval_time: 5m
        alertname: FlowprofFallingBehind
        exp_alerts:
          - exp_labels: {severity: warning, instance: live, stage: detect, verdict: limited}
            exp_annotations: {summary: "The pipeline falls behind, limited by detect"}

  - name: resources
    interval: 1m
    input_series:
      - {series: 'flowprof_gpu_memory_used_bytes{gpu="0"}', values: 98x7}
      - {series: 'flowprof_gpu_memory_used_bytes{gpu="1"}', values: 50x7}
      - {series: 'flowprof_gpu_memory_total_bytes{gpu="0"}', values: 100x7}
      - {series: 'flowprof_gpu_memory_total_bytes{gpu="1"}', values: 100x7}
      - {series: 'flowprof_lost_events_total{instance="now"}', values: 0x4 9x2}
      - {series: 'flowprof_lost_events_total{instance="once"}', values: 9x7}
    alert_rule_test:
      - eval_time: 6m
        alertname: FlowprofGpuMemoryFull
        exp_alerts:
          - exp_labels: {severity: warning, gpu: "0"}
            exp_annotations: {summary: The memory of GPU 0 is 98% full}
      - eval_time: 6m
        alertname: FlowprofLosingEvents
        exp_alerts:
          - exp_labels: {severity: info, instance: now}
            exp_annotations: {summary: "now lost events, so its counts are low; raise --pool"}
