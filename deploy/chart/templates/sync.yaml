{{- define "sluice.sync.selector" -}}
{{ include "sluice.selector" . | replace "component: operator" "component: sync" }}
{{- end }}

{{- define "sluice.sync.labels" -}}
{{ include "sluice.labels" . | replace "component: operator" "component: sync" }}
{{- end }}

{{/* The name and labels of the sync controller's objects. It ends with the labels, so that more can follow. */}}
{{- define "sluice.sync.metadata" -}}
name: {{ .Release.Name }}-sync
labels:
  {{- include "sluice.sync.labels" . | nindent 2 }}
{{- end }}

{{- if .Values.sync.enabled }}
{{- if eq (include "sluice.leaseNamespace" .) "config-management-system" }}
{{- fail "config-management-system holds the sync controller's lease: install into another namespace, or set leaderElection.namespace" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: {{ quote .Release.Namespace }}
  {{- include "sluice.sync.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if .Values.leaderElection.enabled }}
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- else }}
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- include "sluice.sync.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "sluice.sync.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ .Release.Name }}-sync
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" }}
      {{- with get $.Values $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: sync
          {{- with .Values.image }}
          image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            - --controllers=sync
            - --max-concurrent-reconciles={{ int .Values.sync.maxConcurrentReconciles }}
            - --log-level={{ .Values.logLevel }}
            - --health-probe-bind-address={{ include "sluice.address" .Values.health.port }}
            - --metrics-bind-address={{ include "sluice.address" .Values.metrics.port }}
            - --metrics-secure={{ .Values.metrics.secure }}
            - --leader-elect={{ .Values.leaderElection.enabled }}
            - --leader-election-namespace=config-management-system
            {{- with .Values.clusterNamespace }}
            - --cluster-namespace={{ . }}
            {{- end }}
          {{- with .Values.sync.env }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            {{- with .Values.metrics.port }}
            - {name: metrics, containerPort: {{ . }}}
            {{- end }}
            {{- with .Values.health.port }}
            - {name: health, containerPort: {{ . }}}
            {{- end }}
          {{- if .Values.health.port }}
          livenessProbe: {httpGet: {path: /healthz, port: health}, initialDelaySeconds: 15, periodSeconds: 20, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: health}, periodSeconds: 5, timeoutSeconds: 5}
          {{- end }}
          resources:
            {{- toYaml .Values.sync.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
{{- end }}
