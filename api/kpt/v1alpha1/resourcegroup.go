// Package v1alpha1 holds the ResourceGroup of the kpt.dev API group: the inventory of a Sync.
//
// +kubebuilder:object:generate=true
// +groupName=kpt.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API to Kubernetes.
var GroupVersion = schema.GroupVersion{Group: "kpt.dev", Version: "v1alpha1"}

// AddToScheme registers the kind and its list.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &ResourceGroup{}, &ResourceGroupList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// ResourceGroup lists the objects that the Sync of the same name manages.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Reconciling",type=string,JSONPath=`.status.conditions[0].status`
// +kubebuilder:printcolumn:name="Stalled",type=string,JSONPath=`.status.conditions[1].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ResourceGroup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec,omitempty"`
	Status Status `json:"status,omitempty,omitzero"`
}

// ResourceGroupList is a list of ResourceGroup objects.
// +kubebuilder:object:root=true
type ResourceGroupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ResourceGroup `json:"items"`
}

// Spec is the inventory.
type Spec struct {
	// Every object that the Sync may have applied and has not yet seen gone or released.
	Resources []Resource `json:"resources,omitempty"`
	// Other groups. A Sync sets none.
	Subgroups []Subgroup `json:"subgroups,omitempty"`
	// Words about the group. A Sync sets none.
	Descriptor *Descriptor `json:"descriptor,omitempty"`
}

// Resource names an object. The core group, and the namespace of a cluster-scoped object, are empty.
type Resource struct {
	// The object's API group; empty for the core group.
	Group string `json:"group"`
	// The object's kind.
	Kind string `json:"kind"`
	// The object's namespace; empty if it is cluster-scoped.
	Namespace string `json:"namespace"`
	// The object's name.
	Name string `json:"name"`
}

// Subgroup names another ResourceGroup.
type Subgroup struct {
	// The group's namespace.
	Namespace string `json:"namespace"`
	// The group's name.
	Name string `json:"name"`
}

// Descriptor describes a group to people.
type Descriptor struct {
	// What sort of application the group is.
	Type string `json:"type,omitempty"`
	// The application's version.
	Revision string `json:"revision,omitempty"`
	// What the group is for.
	Description string `json:"description,omitempty"`
	// Where to read more.
	Links []Link `json:"links,omitempty"`
}

// Link points to more about a group.
type Link struct {
	// What the link leads to.
	Description string `json:"description"`
	// The link's address.
	URL string `json:"url"`
}

// Status is the state of a group's objects.
type Status struct {
	// The generation that this status is about.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// One entry per object, unless they would not fit.
	ResourceStatuses []ResourceStatus `json:"resourceStatuses,omitempty"`
	// One entry per subgroup. A Sync sets none.
	SubgroupStatuses []SubgroupStatus `json:"subgroupStatuses,omitempty"`
	// Reconciling, then Stalled.
	Conditions []Condition `json:"conditions,omitempty"`
}

// ResourceStatus is the state of one object.
type ResourceStatus struct {
	Resource `json:",inline"`

	// Current, InProgress, Failed, Terminating, NotFound or Unknown.
	Status string `json:"status"`
	// The first 7 characters of the commit that last changed the object.
	SourceHash string `json:"sourceHash,omitempty"`
	// What else is known of the object.
	Conditions []Condition `json:"conditions,omitempty"`
	// Apply or Delete.
	Strategy Strategy `json:"strategy,omitempty"`
	// How the request went: Pending, Succeeded, Skipped or Failed.
	Actuation Progress `json:"actuation,omitempty"`
	// How the wait went: one of those, or Timeout.
	Reconcile Progress `json:"reconcile,omitempty"`
}

// Strategy is what a Sync means to do with an object.
type Strategy string

// The strategies.
const (
	Apply  Strategy = "Apply"
	Delete Strategy = "Delete"
)

// Progress is how far a step has come.
type Progress string

// The states of a step.
const (
	Pending   Progress = "Pending"
	Succeeded Progress = "Succeeded"
	Skipped   Progress = "Skipped"
	Failed    Progress = "Failed"
	Timeout   Progress = "Timeout"
)

// SubgroupStatus is the state of a subgroup.
type SubgroupStatus struct {
	Subgroup `json:",inline"`

	// The subgroup's health, in the words for an object's.
	Status string `json:"status"`
	// What else is known of the subgroup.
	Conditions []Condition `json:"conditions,omitempty"`
}

// Condition is one aspect of a group's or an object's state.
type Condition struct {
	// What the condition is about.
	Type string `json:"type"`
	// True, False or Unknown.
	Status metav1.ConditionStatus `json:"status"`
	// The cause, in one word.
	Reason string `json:"reason,omitempty"`
	// The cause, for people.
	Message string `json:"message,omitempty"`
	// When the status last changed.
	LastTransitionTime *metav1.Time `json:"lastTransitionTime,omitempty"`
}
