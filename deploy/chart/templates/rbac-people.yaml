# An author writes no KafkaCluster, which holds the tenancy rules, and no status, which says what a deletion may remove.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "sluice.clusterMetadata" (list . "author") | nindent 2 }}
    {{- if .Values.rbac.aggregateAuthorToEdit }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    {{- end }}
rules:
  - apiGroups: [gitops.monedula.dev]
    resources: [{{ include "sluice.resources" . }}]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [gitops.monedula.dev]
    resources: [kafkaclusters]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "sluice.clusterMetadata" (list . "viewer") | nindent 2 }}
    {{- if .Values.rbac.aggregateViewerToView }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    {{- end }}
rules:
  - apiGroups: [gitops.monedula.dev]
    resources: [kafkaclusters, {{ include "sluice.resources" . }}]
    verbs: [get, list, watch]
