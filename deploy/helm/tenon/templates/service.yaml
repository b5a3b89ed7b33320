apiVersion: v1
kind: Service
metadata:
  name: {{ include "tenon.name" . }}
  labels: {{- include "tenon.labels" . | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  # A sandbox lives on the node that made it.
  sessionAffinity: ClientIP
  selector: {{- include "tenon.selector" . | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.service.port }}, targetPort: http }
