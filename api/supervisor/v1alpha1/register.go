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
		&Recommendation{}, &RecommendationList{},
		&ApprovalPolicy{}, &ApprovalPolicyList{},
		&MaintenanceWindow{}, &MaintenanceWindowList{},
		&ClusterMaintenanceWindow{}, &ClusterMaintenanceWindowList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// RecommendationList is a list of Recommendation objects.
// +kubebuilder:object:root=true
type RecommendationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Recommendation `json:"items"`
}

// ApprovalPolicyList is a list of ApprovalPolicy objects.
// +kubebuilder:object:root=true
type ApprovalPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ApprovalPolicy `json:"items"`
}

// MaintenanceWindowList is a list of MaintenanceWindow objects.
// +kubebuilder:object:root=true
type MaintenanceWindowList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MaintenanceWindow `json:"items"`
}

// ClusterMaintenanceWindowList is a list of ClusterMaintenanceWindow objects.
// +kubebuilder:object:root=true
type ClusterMaintenanceWindowList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterMaintenanceWindow `json:"items"`
}
