// Package v1beta1 holds the stored version of the configsync.gke.io API group:
// RootSync and RepoSync, which keep Kubernetes in line with Git, an OCI image or a Helm chart.
//
// +kubebuilder:object:generate=true
// +groupName=configsync.gke.io
package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The API group and its kinds.
const (
	Group        = "configsync.gke.io"
	KindRootSync = "RootSync"
	KindRepoSync = "RepoSync"
)

// GroupVersion identifies this API to Kubernetes.
var GroupVersion = schema.GroupVersion{Group: Group, Version: "v1beta1"}

// AddToScheme registers both kinds and their lists.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &RootSync{}, &RootSyncList{}, &RepoSync{}, &RepoSyncList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
