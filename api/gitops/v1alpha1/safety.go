package v1alpha1

// Safety holds a cluster's guards.
type Safety struct {
	// Optional (default): flags and annotations open gates. Required: only an approval of the very change does.
	Approvals Approvals `json:"approvals,omitempty"`
}

// Approvals says whether standing consent is enough.
// +kubebuilder:validation:Enum=Optional;Required
type Approvals string

// The values of Safety.Approvals.
const (
	ApprovalsOptional Approvals = "Optional"
	ApprovalsRequired Approvals = "Required"
)

// Guards returns the cluster's safety settings, which are all off by default.
func (s *ClusterSpec) Guards() Safety {
	if s.Safety == nil {
		return Safety{}
	}
	return *s.Safety
}
