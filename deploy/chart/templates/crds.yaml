{{- /* Templates, unlike a crds folder, are upgraded. Deleting a CRD deletes its resources, so they are kept. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
{{- if or $.Values.sync.enabled (not (has $crd.spec.group (list "configsync.gke.io" "kpt.dev"))) }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}
