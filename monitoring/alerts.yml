# Prometheus alert rules for `flowprof serve`. Change the thresholds to suit your pipeline.
groups:
  - name: flowprof
    rules:
      - alert: FlowprofDown
        expr: up == 0 and on (job, instance) max_over_time(flowprof_build_info[1d])
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gives no figures: its pipeline or flowprof has stopped"

      - alert: FlowprofSourceStalled
        expr: flowprof_source_stalled == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.source }} gives no frames"

      - alert: FlowprofModelSourceStalled
        expr: flowprof_model_source_stalled == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "No frame of source {{ $labels.source }} leaves {{ $labels.model }}"

      - alert: FlowprofStageStalled
        expr: flowprof_bottleneck{verdict="stalled"} == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.stage }} is stuck in a call"

      - alert: FlowprofFrameRateFell
        expr: >-
          0 < rate(flowprof_path_items_total[1m])
          < 0.8 * rate(flowprof_path_items_total[30m] offset 5m)
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.source }} reaches {{ $labels.sink }} at only {{ printf "%.1f" $value }} fps'

      - alert: FlowprofLatencyHigh
        expr: histogram_quantile(0.99, rate(flowprof_path_latency_seconds_bucket[2m])) > 0.5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "p99 from {{ $labels.source }} to {{ $labels.sink }} is {{ humanizeDuration $value }}"

      # The other reasons are by design: a lower rate, a filter or a seek.
      - alert: FlowprofDropping
        expr: rate(flowprof_dropped_items_total{reason=~"overflow|late|error"}[2m]) > 0.5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.where }} drops {{ printf "%.1f" $value }} frames a second ({{ $labels.reason }})'

      - alert: FlowprofFallingBehind
        expr: >-
          flowprof_bottleneck{verdict="limited"}
          and on (job, instance) avg_over_time(flowprof_falling_behind[2m]) > 0.5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The pipeline falls behind, limited by {{ $labels.stage }}"

      - alert: FlowprofGpuMemoryFull
        expr: flowprof_gpu_memory_used_bytes / flowprof_gpu_memory_total_bytes > 0.95
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The memory of GPU {{ $labels.gpu }} is {{ humanizePercentage $value }} full"

      - alert: FlowprofLosingEvents
        expr: increase(flowprof_lost_events_total[5m]) > 0
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.instance }} lost events, so its counts are low; raise --pool"
