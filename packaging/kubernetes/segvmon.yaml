# Records the crashes of every pod and process on each node. See segvmon-kubernetes(7).
apiVersion: v1
kind: Namespace
metadata:
  name: segvmon
  labels:
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: segvmon
  namespace: segvmon
  labels:
    app.kubernetes.io/name: segvmon
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: segvmon
  template:
    metadata:
      labels:
        app.kubernetes.io/name: segvmon
      annotations:
        kubectl.kubernetes.io/default-container: segvmon
        prometheus.io/scrape: "true"
        prometheus.io/port: "9100"
    spec:
      # A program's binaries are reached through /proc/PID/root.
      hostPID: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: segvmon
          image: localhost/segvmon:1.0.0
          # The recordings take up to 256 MiB of the node's disk, and the binaries 1 GiB.
          args:
            - record
            - --all-cpus
            - --lbr=off
            - --output=/var/lib/segvmon/segvmon.data
            - --switch-output=16M
            - --switch-max-files=16
            - --site-limit=10/h
            - --buildid-dir=/var/cache/segvmon
            - --buildid-size=1G
            - --events=-
            - --metrics=/run/metrics/segvmon.prom
          env:
            - name: SEGVMON_HOST
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            # The default profiles hide the files of processes that have another profile or label.
            appArmorProfile:
              type: Unconfined
            seLinuxOptions:
              type: spc_t
            capabilities:
              drop: [ALL]
              add:
                - SYS_ADMIN # BPF and perf events, even where perf_event_paranoid is above 2
                - IPC_LOCK # rings of the full size
                - SYS_PTRACE # the way into other containers' files
                - DAC_READ_SEARCH # those files, whoever owns them
                - SETUID # these three run the parser of binaries as nobody, and end it
                - SETGID
                - KILL
          readinessProbe:
            exec:
              command: [segvmon, check, --metrics=/run/metrics/segvmon.prom]
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests:
              # Its share of a node that is busy. With too little, it misses short-lived programs' files.
              cpu: 100m
              memory: 128Mi
              ephemeral-storage: 16Mi
            limits:
              memory: 1Gi
              ephemeral-storage: 256Mi
          volumeMounts:
            - { name: recordings, mountPath: /var/lib/segvmon }
            - { name: binaries, mountPath: /var/cache/segvmon }
            - { name: metrics, mountPath: /run/metrics }
            - { name: temporary, mountPath: /tmp }
            - { name: pod-logs, mountPath: /var/log/pods, readOnly: true }
            - { name: container-links, mountPath: /var/log/containers, readOnly: true }
        # The recorder has no network code, so this serves its metrics, with no privilege.
        - name: metrics
          image: quay.io/prometheus/node-exporter:v1.8.2
          args:
            - --web.listen-address=:9100
            - --web.disable-exporter-metrics
            - --collector.disable-defaults
            - --collector.textfile
            - --collector.textfile.directory=/run/metrics
          ports:
            - { name: metrics, containerPort: 9100 }
          securityContext:
            # Not nobody, or it could signal the parser and the node's other processes of that user.
            runAsUser: 64919
            runAsGroup: 64919
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            requests:
              cpu: 5m
              memory: 16Mi
              ephemeral-storage: 1Mi
            limits:
              memory: 64Mi
              ephemeral-storage: 64Mi
          volumeMounts:
            - { name: metrics, mountPath: /run/metrics, readOnly: true }
      volumes:
        - name: recordings
          hostPath: { path: /var/lib/segvmon, type: DirectoryOrCreate }
        - name: binaries
          hostPath: { path: /var/cache/segvmon, type: DirectoryOrCreate }
        - name: metrics
          emptyDir: { medium: Memory, sizeLimit: 1Mi }
        - name: temporary # for segvmon export
          emptyDir: { medium: Memory, sizeLimit: 128Mi }
        - name: pod-logs
          hostPath: { path: /var/log/pods, type: Directory }
        - name: container-links
          hostPath: { path: /var/log/containers, type: Directory }
