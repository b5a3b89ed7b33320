{{/* A StatefulSet's pods add 11 characters to it, in a label of at most 63. */}}
{{- define "tenon.name" -}}
{{- ternary .Release.Name (print .Release.Name "-tenon") (contains "tenon" .Release.Name) | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{- define "tenon.selector" -}}
app.kubernetes.io/name: tenon
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "tenon.labels" -}}
{{ include "tenon.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}
