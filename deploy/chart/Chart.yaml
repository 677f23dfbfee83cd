apiVersion: v2
name: sluice
description: Change control for Apache Kafka, as a Kubernetes operator
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [kafka, gitops, operator]
