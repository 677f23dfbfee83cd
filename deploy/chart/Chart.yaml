apiVersion: v2
name: sluice
description: Change control for Apache Kafka, as a Kubernetes operator
type: application
# A checkout is no release. make dist packages the chart with the version from git.
version: 0.0.0-devel
appVersion: devel
kubeVersion: ">=1.30.0-0"
keywords: [kafka, gitops, operator]
