{{- if .Values.metrics.port }}
apiVersion: v1
kind: Service
metadata:
  {{- include "sluice.metadata" (list . "metrics") | nindent 2 }}
spec:
  selector:
    {{- include "sluice.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: {{ .Values.metrics.port }}, targetPort: metrics}
{{- if .Values.metrics.secure }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "sluice.clusterMetadata" (list . "metrics-reader") | nindent 2 }}
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
{{- end }}
{{- if .Values.metrics.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "sluice.metadata" (list . "operator") | nindent 2 }}
    {{- with .Values.metrics.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- /* Without the component, it also covers the sync controller. */}}
      {{- omit (include "sluice.selector" . | fromYaml) "app.kubernetes.io/component" | toYaml | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.metrics.serviceMonitor.interval }}
      # Keeps each resource's namespace label, which would otherwise become exported_namespace.
      honorLabels: true
      {{- if .Values.metrics.secure }}
      scheme: https
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      # The operator signs its own certificate at each start.
      tlsConfig:
        insecureSkipVerify: true
      {{- end }}
{{- end }}
{{- else if or .Values.metrics.serviceMonitor.enabled .Values.metrics.prometheusRule.enabled (.Values.metrics.dashboard).enabled }}
{{- fail "metrics.serviceMonitor, metrics.prometheusRule and metrics.dashboard need metrics: set metrics.port" }}
{{- end }}
