{{- $name := include "tenon.name" . }}
{{- $config := deepCopy .Values.config }}
{{- range $key, $place := dict "data" "storage" "listen" "service.port" "drain" "drain.seconds" "drain_notice" "drain.noticeSeconds" }}
{{- if hasKey $config $key }}
{{- fail (printf "the chart sets config.%s itself: see the value %s" $key $place) }}
{{- end }}
{{- end }}
{{- $_ := set $config "drain" (printf "%ds" (int .Values.drain.seconds)) }}
{{- $_ = set $config "drain_notice" (printf "%ds" (int .Values.drain.noticeSeconds)) }}
{{- /* The host answers only to names that it knows. */}}
{{- $local := print $name "." .Release.Namespace }}
{{- $names := list $name $local (print $local ".svc") (print $local ".svc.cluster.local") .Values.ingress.host }}
{{- $given := $config.host_name | default list }}
{{- $_ = set $config "host_name" (concat (ternary $given (list $given) (kindIs "slice" $given)) $names | compact) }}
{{- if and .Values.ingress.host (not $config.public_url) }}
{{- $_ = set $config "public_url" (print (ternary "http://" "https://" (empty .Values.ingress.tlsSecret)) .Values.ingress.host) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "tenon.labels" . | nindent 4 }}
data:
  {{- /* toToml would write 256 as 256.0. */}}
  tenon.toml: |
    {{- range $key, $value := $config }}
    {{ $key }} = {{ toJson $value }}
    {{- end }}
