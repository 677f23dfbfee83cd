image:
  digest: sha256:0000000000000000000000000000000000000000000000000000000000000000
imagePullSecrets: [{name: registry}]
replicas: 2
clusterNamespace: kafka
resyncInterval: 1m30s
maxConcurrentReconciles: 3
timeout: 5s
logLevel: debug
extraArgs: [--timeout=6s]
approvals:
  extraOperationKinds: [{group: ops.example.com, kind: Restart, resource: restarts}]
  extraTargetKinds: [{group: example.com, resource: databases}]
leaderElection: {namespace: default}
metrics:
  port: 8443
  secure: true
  serviceMonitor: {enabled: true, labels: {release: prometheus}}
  prometheusRule: {enabled: true, labels: {release: prometheus}}
  dashboard: {enabled: true, namespace: default, labels: {dashboards: kafka}, annotations: {grafana_folder: Kafka}}
webhook:
  enabled: true
  port: 10250
  failurePolicy: Ignore
  namespaceSelector: {matchLabels: {kafka: "true"}}
rbac: {aggregateAuthorToEdit: true, aggregateViewerToView: true}
serviceAccount: {annotations: {example.com/role: sluice}}
env: [{name: GOMEMLIMIT, value: 400MiB}]
podAnnotations: {example.com/note: "a: b"}
podLabels: {team: platform}
priorityClassName: system-cluster-critical
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{operator: Exists}]
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {team: platform}}}
topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}
