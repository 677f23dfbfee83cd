package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Sync is a RootSync or a RepoSync.
// +kubebuilder:object:generate=false
type Sync interface {
	metav1.Object
	runtime.Object
	Identity() Identity
	SyncSpec() *Spec
	SyncStatus() *Status
}

// RootSync syncs objects of any scope. It lives in the namespace config-management-system.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="RenderingCommit",type=string,JSONPath=`.status.rendering.commit`
// +kubebuilder:printcolumn:name="RenderingErrorCount",type=integer,JSONPath=`.status.rendering.errorSummary.totalCount`
// +kubebuilder:printcolumn:name="SourceCommit",type=string,JSONPath=`.status.source.commit`
// +kubebuilder:printcolumn:name="SourceErrorCount",type=integer,JSONPath=`.status.source.errorSummary.totalCount`
// +kubebuilder:printcolumn:name="SyncCommit",type=string,JSONPath=`.status.sync.commit`
// +kubebuilder:printcolumn:name="SyncErrorCount",type=integer,JSONPath=`.status.sync.errorSummary.totalCount`
// +kubebuilder:storageversion
type RootSync struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec Spec `json:"spec,omitempty"`
	// +kubebuilder:default={observedGeneration:-1}
	Status Status `json:"status,omitempty,omitzero"`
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
// +kubebuilder:storageversion
type RepoSync struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec Spec `json:"spec,omitempty"`
	// +kubebuilder:default={observedGeneration:-1}
	Status Status `json:"status,omitempty,omitzero"`
}

// RepoSyncList is a list of RepoSync objects.
// +kubebuilder:object:root=true
type RepoSyncList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []RepoSync `json:"items"`
}

// Identity implements Sync.
func (s *RootSync) Identity() Identity {
	return Identity{Kind: KindRootSync, Namespace: s.Namespace, Name: s.Name}
}

// SyncSpec implements Sync.
func (s *RootSync) SyncSpec() *Spec { return &s.Spec }

// SyncStatus implements Sync.
func (s *RootSync) SyncStatus() *Status { return &s.Status }

// Identity implements Sync.
func (s *RepoSync) Identity() Identity {
	return Identity{Kind: KindRepoSync, Namespace: s.Namespace, Name: s.Name}
}

// SyncSpec implements Sync.
func (s *RepoSync) SyncSpec() *Spec { return &s.Spec }

// SyncStatus implements Sync.
func (s *RepoSync) SyncStatus() *Status { return &s.Status }
