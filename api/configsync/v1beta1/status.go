package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Status is what a Sync has done. Only the controller writes it.
type Status struct {
	// The generation that this status is about; -1 until the controller has seen the Sync.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// The ServiceAccount, in config-management-system, that objects are applied as.
	Reconciler string `json:"reconciler,omitempty"`
	// The last commit that was fetched, rendered and applied without errors.
	LastSyncedCommit string `json:"lastSyncedCommit,omitempty"`
	// Fetching and parsing.
	Source Stage `json:"source,omitempty,omitzero"`
	// Kustomize or Helm.
	Rendering Stage `json:"rendering,omitempty,omitzero"`
	// Applying and pruning.
	Sync Stage `json:"sync,omitempty,omitzero"`
	// +kubebuilder:validation:MaxItems=16
	Conditions []Condition `json:"conditions,omitempty"`
	// Objects that are not yet healthy, or not yet gone; at most 20, those that need a person first.
	Waiting []Wait `json:"waiting,omitempty"`
	// How many objects are awaited in all.
	WaitingCount int64 `json:"waitingCount,omitempty"`
}

// Condition returns the condition of a type, or nil.
func (s *Status) Condition(conditionType string) *Condition {
	for i := range s.Conditions {
		if s.Conditions[i].Type == conditionType {
			return &s.Conditions[i]
		}
	}
	return nil
}

// Stage is the outcome of one step for one commit.
type Stage struct {
	// A Git hash, the hex of an image's digest, or a chart's version.
	Commit string `json:"commit,omitempty"`
	// When this outcome last changed.
	// +kubebuilder:validation:XValidation:rule="self.getFullYear() >= 0",message="must be an RFC 3339 time"
	LastUpdate *metav1.Time `json:"lastUpdate,omitempty"`
	// For rendering, whether it was needed and how it ended.
	Message      string        `json:"message,omitempty"`
	Errors       []Error       `json:"errors,omitempty"`
	ErrorSummary *ErrorSummary `json:"errorSummary,omitempty"`
	Git          *GitStatus    `json:"gitStatus,omitempty"`
	OCI          *OCIStatus    `json:"ociStatus,omitempty"`
	Helm         *HelmStatus   `json:"helmStatus,omitempty"`
}

// GitStatus is the Git source that a stage worked on.
type GitStatus struct {
	Repo     string `json:"repo"`
	Revision string `json:"revision"`
	Branch   string `json:"branch"`
	Dir      string `json:"dir"`
}

// OCIStatus is the image that a stage worked on.
type OCIStatus struct {
	Image string `json:"image"`
	Dir   string `json:"dir"`
}

// HelmStatus is the chart that a stage worked on.
type HelmStatus struct {
	Repo    string `json:"repo"`
	Version string `json:"version"`
	Chart   string `json:"chart"`
}

// Error is one problem of a stage.
type Error struct {
	// Digits, such as 2009.
	Code string `json:"code"`
	// It starts with KNV and the code.
	ErrorMessage string `json:"errorMessage"`
	// The files and objects concerned.
	Resources []ResourceRef `json:"errorResources,omitempty"`
}

// ResourceRef points to an object, a file, or both.
type ResourceRef struct {
	SourcePath string `json:"sourcePath,omitempty"`
	Name       string `json:"name,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	GVK        GVK    `json:"gvk,omitempty,omitzero"`
}

// GVK is an object's type.
type GVK struct {
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
}

// ErrorSummary counts errors, of which a status lists only the first.
type ErrorSummary struct {
	TotalCount                int64 `json:"totalCount,omitempty"`
	Truncated                 bool  `json:"truncated,omitempty"`
	ErrorCountAfterTruncation int64 `json:"errorCountAfterTruncation,omitempty"`
}

// Condition is one aspect of a Sync's state.
type Condition struct {
	Type    string                 `json:"type"`
	Status  metav1.ConditionStatus `json:"status"`
	Reason  string                 `json:"reason,omitempty"`
	Message string                 `json:"message,omitempty"`
	Commit  string                 `json:"commit,omitempty"`
	// +kubebuilder:validation:XValidation:rule="self.getFullYear() >= 0",message="must be an RFC 3339 time"
	LastUpdateTime *metav1.Time `json:"lastUpdateTime,omitempty"`
	// +kubebuilder:validation:XValidation:rule="self.getFullYear() >= 0",message="must be an RFC 3339 time"
	LastTransitionTime *metav1.Time `json:"lastTransitionTime,omitempty"`
	Errors             []Error      `json:"errors,omitempty"`
	// The fields of the status that hold errors.
	ErrorSourceRefs []string      `json:"errorSourceRefs,omitempty"`
	ErrorSummary    *ErrorSummary `json:"errorSummary,omitempty"`
}

// Wait is an object that a Sync waits for.
type Wait struct {
	ResourceRef `json:",inline"`

	// Whether it is awaited to become healthy or to go.
	For WaitFor `json:"for"`
	// What the object says of itself.
	Message string `json:"message,omitempty"`
	// The command that ends the wait, where a person's consent is what is missing.
	Command string `json:"command,omitempty"`
}

// WaitFor is what an object is awaited to do.
type WaitFor string

// What a Sync can wait for.
const (
	WaitForHealth   WaitFor = "Health"
	WaitForDeletion WaitFor = "Deletion"
)
