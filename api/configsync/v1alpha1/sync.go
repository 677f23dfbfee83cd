// Package v1alpha1 serves the kinds of package v1beta1 under their older version, with the same fields.
//
// +kubebuilder:object:generate=true
// +groupName=configsync.gke.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-gitops/sluice/api/configsync/v1beta1"
)

// RootSync syncs objects of any scope. It lives in the namespace config-management-system.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="RenderingCommit",type=string,JSONPath=`.status.rendering.commit`
// +kubebuilder:printcolumn:name="RenderingErrorCount",type=integer,JSONPath=`.status.rendering.errorSummary.totalCount`
// +kubebuilder:printcolumn:name="SourceCommit",type=string,JSONPath=`.status.source.commit`
// +kubebuilder:printcolumn:name="SourceErrorCount",type=integer,JSONPath=`.status.source.errorSummary.totalCount`
// +kubebuilder:printcolumn:name="SyncCommit",type=string,JSONPath=`.status.sync.commit`
// +kubebuilder:printcolumn:name="SyncErrorCount",type=integer,JSONPath=`.status.sync.errorSummary.totalCount`
type RootSync struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec v1beta1.Spec `json:"spec,omitempty"`
	// +kubebuilder:default={observedGeneration:-1}
	Status v1beta1.Status `json:"status,omitempty,omitzero"`
}

// RootSyncList is a list of RootSync objects.
// +kubebuilder:object:root=true
type RootSyncList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []RootSync `json:"items"`
}

// RepoSync syncs objects into its own namespace, with the rights that are granted to its ServiceAccount.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="RenderingCommit",type=string,JSONPath=`.status.rendering.commit`
// +kubebuilder:printcolumn:name="RenderingErrorCount",type=integer,JSONPath=`.status.rendering.errorSummary.totalCount`
// +kubebuilder:printcolumn:name="SourceCommit",type=string,JSONPath=`.status.source.commit`
// +kubebuilder:printcolumn:name="SourceErrorCount",type=integer,JSONPath=`.status.source.errorSummary.totalCount`
// +kubebuilder:printcolumn:name="SyncCommit",type=string,JSONPath=`.status.sync.commit`
// +kubebuilder:printcolumn:name="SyncErrorCount",type=integer,JSONPath=`.status.sync.errorSummary.totalCount`
type RepoSync struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec v1beta1.Spec `json:"spec,omitempty"`
	// +kubebuilder:default={observedGeneration:-1}
	Status v1beta1.Status `json:"status,omitempty,omitzero"`
}

// RepoSyncList is a list of RepoSync objects.
// +kubebuilder:object:root=true
type RepoSyncList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []RepoSync `json:"items"`
}
