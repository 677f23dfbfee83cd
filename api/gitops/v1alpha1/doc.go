// Package v1alpha1 holds the resources of the gitops.monedula.dev API group:
// what teams write in manifests, for the CLI and for Kubernetes alike.
//
// +kubebuilder:object:generate=true
// +groupName=gitops.monedula.dev
package v1alpha1

// The API group and its one version.
const (
	Group      = "gitops.monedula.dev"
	Version    = "v1alpha1"
	APIVersion = Group + "/" + Version
)

// Kind names a resource type of this group.
type Kind string

// The kinds of this group.
const (
	KindCluster      Kind = "KafkaCluster"
	KindTopic        Kind = "KafkaTopic"
	KindAccessPolicy Kind = "KafkaAccessPolicy"
	KindQuota        Kind = "KafkaQuota"
	KindUser         Kind = "KafkaUser"
	KindRoleBinding  Kind = "KafkaRoleBinding"
)
