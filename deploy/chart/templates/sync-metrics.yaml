{{- if and .Values.sync.enabled .Values.metrics.port }}
apiVersion: v1
kind: Service
metadata:
  namespace: {{ quote .Release.Namespace }}
  {{- include "sluice.sync.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "sluice.sync.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: {{ .Values.metrics.port }}, targetPort: metrics}
{{- end }}
