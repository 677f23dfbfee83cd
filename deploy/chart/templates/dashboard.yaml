{{- with .Values.metrics.dashboard }}
{{- if .enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  namespace: {{ .namespace | default $.Release.Namespace | quote }}
  {{- include "sluice.clusterMetadata" (list $ "dashboard") | nindent 2 }}
    {{- .labels | default (dict "grafana_dashboard" "1") | toYaml | nindent 4 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  sluice.json: |
    {{- $.Files.Get "dashboards/sluice.json" | trim | nindent 4 }}
{{- end }}
{{- end }}
