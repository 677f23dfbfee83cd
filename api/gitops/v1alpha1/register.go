package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API to Kubernetes.
var GroupVersion = schema.GroupVersion{Group: Group, Version: Version}

// AddToScheme registers every kind and its list.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&KafkaCluster{}, &KafkaClusterList{},
		&KafkaTopic{}, &KafkaTopicList{},
		&KafkaAccessPolicy{}, &KafkaAccessPolicyList{},
		&KafkaQuota{}, &KafkaQuotaList{},
		&KafkaUser{}, &KafkaUserList{},
		&KafkaRoleBinding{}, &KafkaRoleBindingList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// KafkaClusterList is a list of KafkaCluster objects.
// +kubebuilder:object:root=true
type KafkaClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []KafkaCluster `json:"items"`
}

// KafkaTopicList is a list of KafkaTopic objects.
// +kubebuilder:object:root=true
type KafkaTopicList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []KafkaTopic `json:"items"`
}

// KafkaAccessPolicyList is a list of KafkaAccessPolicy objects.
// +kubebuilder:object:root=true
type KafkaAccessPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []KafkaAccessPolicy `json:"items"`
}

// KafkaQuotaList is a list of KafkaQuota objects.
// +kubebuilder:object:root=true
type KafkaQuotaList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []KafkaQuota `json:"items"`
}

// KafkaUserList is a list of KafkaUser objects.
// +kubebuilder:object:root=true
type KafkaUserList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []KafkaUser `json:"items"`
}

// KafkaRoleBindingList is a list of KafkaRoleBinding objects.
// +kubebuilder:object:root=true
type KafkaRoleBindingList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []KafkaRoleBinding `json:"items"`
}
