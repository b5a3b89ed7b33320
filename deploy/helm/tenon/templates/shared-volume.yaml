{{- $shared := .Values.cluster.shared }}
{{- if and .Values.cluster.enabled (not $shared.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "tenon.name" . }}-shared
  labels: {{- include "tenon.labels" . | nindent 4 }}
  annotations:
    # It outlasts `helm uninstall`, as each node's own volume does.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteMany]
  resources: { requests: { storage: {{ $shared.size }} } }
  {{- with $shared.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
{{- end }}
