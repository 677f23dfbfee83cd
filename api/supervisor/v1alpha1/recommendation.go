package v1alpha1

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Recommendation proposes one operation, which is created once it is approved and its window is open.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=".status.phase"
// +kubebuilder:printcolumn:name="Outdated",type=boolean,JSONPath=".status.outdated"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:printcolumn:name="Starts",type=string,JSONPath=".status.nextWindowStart",priority=1
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=".status.reason",priority=1
type Recommendation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable, since an approval covers what was reviewed; make another Recommendation"
	Spec RecommendationSpec `json:"spec"`
	// +kubebuilder:default={}
	Status RecommendationStatus `json:"status,omitempty"`
}

// RecommendationSpec is what is proposed.
type RecommendationSpec struct {
	// Why the change is proposed.
	Description string `json:"description,omitempty"`
	// The object in this namespace that the operation acts on.
	Target Target `json:"target"`
	// The object that each attempt creates.
	// +kubebuilder:validation:EmbeddedResource
	// +kubebuilder:pruning:PreserveUnknownFields
	Operation runtime.RawExtension `json:"operation"`
	// Who proposes it.
	Recommender Recommender `json:"recommender"`
	// CEL expressions that see the operation as self. The first that is true of success, inProgress and failed decides; with none, it is still running.
	Rules Rules `json:"rules"`
	// When to start at the latest. Then it approves itself, unless requireExplicitApproval is set, and stops waiting for its window and for others. It still needs a usable window.
	// +kubebuilder:validation:XValidation:rule="self.getFullYear() >= 0",message="must be an RFC 3339 time"
	Deadline *metav1.Time `json:"deadline,omitempty"`
	// Whether only a person can approve it: no policy, and no deadline.
	RequireExplicitApproval bool `json:"requireExplicitApproval,omitempty"`
	// The retries after the first attempt; 5 by default.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10
	BackoffLimit *int32 `json:"backoffLimit,omitempty"`
	// For the reviewer's information.
	VulnerabilityReport *VulnerabilityReport `json:"vulnerabilityReport,omitempty"`
}

// DefaultBackoffLimit stands for a backoffLimit that is left out.
const DefaultBackoffLimit = 5

// Retries returns backoffLimit, with its default.
func (s *RecommendationSpec) Retries() int32 {
	if s.BackoffLimit == nil {
		return DefaultBackoffLimit
	}
	return *s.BackoffLimit
}

// Parallelism returns the parallelism in force: the annotation's, else the status's, else Namespace.
func (r *Recommendation) Parallelism() Parallelism {
	return cmp.Or(Parallelism(r.Annotations[AnnotationParallelism]), r.Status.Parallelism, ParallelismNamespace)
}

// Target names an object in the Recommendation's namespace.
type Target struct {
	// Its API group; empty for the core group.
	APIGroup string `json:"apiGroup,omitempty"`
	// The object's kind.
	// +kubebuilder:validation:MinLength=1
	Kind string `json:"kind"`
	// The object's name.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
}

// Recommender names the component that proposes.
type Recommender struct {
	// The component's name.
	Name string `json:"name"`
	// The component's namespace.
	Namespace string `json:"namespace,omitempty"`
}

// Rules are CEL expressions that see the operation as self. The first that is true decides, in this order.
type Rules struct {
	// True once the operation has succeeded.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Success string `json:"success"`
	// True while the operation runs.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	InProgress string `json:"inProgress"`
	// True once the operation has failed.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Failed string `json:"failed"`
}

// VulnerabilityReport says which vulnerabilities an operation fixes, and which remain.
type VulnerabilityReport struct {
	// Whether the report could be made.
	// +kubebuilder:validation:Enum=Success;Failure
	Status string `json:"status,omitempty"`
	// Words about the report.
	Message string `json:"message,omitempty"`
	// The vulnerabilities that the operation fixes.
	Fixed *Vulnerabilities `json:"fixed,omitempty"`
	// The vulnerabilities that remain.
	Known *Vulnerabilities `json:"known,omitempty"`
}

// Vulnerabilities lists and counts vulnerabilities.
type Vulnerabilities struct {
	// How many there are of each severity.
	Count map[string]int64 `json:"count,omitempty"`
	// Each of them.
	Vulnerabilities []Vulnerability `json:"vulnerabilities,omitempty"`
}

// Vulnerability is one known weakness.
type Vulnerability struct {
	// Its ID, such as a CVE number.
	VulnerabilityID string `json:"vulnerabilityID,omitempty"`
	// Where it is described.
	PrimaryURL string `json:"primaryURL,omitempty"`
	// How bad it is.
	Severity string `json:"severity,omitempty"`
}
