# Prometheus rules for `segvmon record --metrics`. See segvmon-fleet(7).
groups:
  - name: segvmon
    rules:
      # The timestamp needs no earlier sample, so this fires on a crash before the first scrape.
      - alert: SegvmonCrash
        expr: |
          (time() - segvmon_last_crash_timestamp_seconds < 900)
            * on (job, instance, signature) group_left (cause, program) segvmon_signature_info
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.program }} crashed on {{ $labels.instance }}: {{ $labels.cause }}"
          description: "There, run: sudo segvmon report --last --signature {{ $labels.signature }}"

      - alert: SegvmonCrashLoop
        expr: sum without (cause) (increase(segvmon_crashes_total[15m])) > 10
        labels:
          severity: critical
        annotations:
          summary: "Over 10 crashes in 15 minutes on {{ $labels.instance }}"
          description: "There, run: sudo segvmon report --since 15m --group"

      # The file stays when the recorder dies, and node_exporter goes on serving it.
      - alert: SegvmonRecorderDown
        expr: time() - segvmon_heartbeat_timestamp_seconds > 180
        labels:
          severity: warning
        annotations:
          summary: "Crashes are not being recorded on {{ $labels.instance }}"
          description: "There, run: systemctl status segvmon"

      - alert: SegvmonLosingCrashes
        expr: |
          sum without (what) (increase(segvmon_lost_total{what="crashes"}[15m]))
            + increase(segvmon_skipped_total[15m])
            + increase(segvmon_events_dropped_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "Some crashes on {{ $labels.instance }} were lost, or have no event"
