{{- $name := include "tenon.name" . }}
{{- $cluster := .Values.cluster }}
{{- if and (gt (int .Values.replicas) 1) (not $cluster.enabled) }}
{{- fail "each replica would have data of its own: set cluster.enabled, or replicas to 1" }}
{{- end }}
{{- if and $cluster.enabled (not .Values.secret) }}
{{- fail "a cluster needs the value `secret`: the name of a Secret with TENON_DATABASE and TENON_MASTER_KEY" }}
{{- end }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "tenon.labels" . | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: {{ .Values.replicas }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "tenon.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "tenon.labels" . | nindent 8 }}
      annotations:
        # The file is read at the start, so a change has to replace the pods.
        checksum/config: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      automountServiceAccountToken: false
      # They would add variables that begin with TENON_.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.drain.noticeSeconds .Values.drain.seconds 15 }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: tenon
          image: {{ required "set image.repository to where you have pushed the image" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          env:
            - { name: TENON_CONFIG, value: /etc/tenon/tenon.toml }
            {{- if $cluster.enabled }}
            - { name: TENON_NATS, value: {{ required "a cluster needs cluster.nats" $cluster.nats | quote }} }
            - { name: TENON_BLOBS, value: {{ required "a cluster needs cluster.blobs" $cluster.blobs | quote }} }
            {{- end }}
            {{- range $variable, $value := .Values.env }}
            - { name: {{ quote $variable }}, value: {{ quote $value }} }
            {{- end }}
          {{- with .Values.secret }}
          envFrom:
            - secretRef: { name: {{ quote . }} }
          {{- end }}
          ports:
            - { name: http, containerPort: 7878 }
          # A first start compiles the built-in plugins, and an upgrade may migrate the data.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/tenon, readOnly: true }
            - { name: tmp, mountPath: /tmp }
            - { name: data, mountPath: /var/lib/tenon }
            {{- if $cluster.enabled }}
            - { name: shared, mountPath: /var/lib/tenon/shared }
            {{- end }}
      volumes:
        - { name: config, configMap: { name: {{ $name }} } }
        - { name: tmp, emptyDir: {} }
        {{- if $cluster.enabled }}
        - name: shared
          persistentVolumeClaim: { claimName: {{ $cluster.shared.existingClaim | default (print $name "-shared") | quote }} }
        {{- end }}
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: {{ .Values.storage.size }} } }
        {{- with .Values.storage.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
