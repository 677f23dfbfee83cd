package plugin

import (
	"cmp"
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	ops "github.com/sluice-gitops/sluice/api/ops/v1alpha1"
	supervisor "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
)

// proposal is a Recommendation as a reviewer reads it. Scripts read it too: fields may be added, never renamed or dropped.
type proposal struct {
	Namespace string            `json:"namespace"`
	Name      string            `json:"name"`
	Created   time.Time         `json:"created"`
	Target    supervisor.Target `json:"target"`
	// Type is the operation's spec.type, or else its kind.
	Type           string `json:"type"`
	Risk           string `json:"risk,omitempty"`
	Breaking       bool   `json:"breaking"`
	RequiresPerson bool   `json:"requireExplicitApproval"`

	State          state                     `json:"state"`
	ApprovalStatus supervisor.ApprovalStatus `json:"approvalStatus"`
	Phase          supervisor.Phase          `json:"phase,omitempty"`
	Reason         string                    `json:"reason,omitempty"`
	// NextWindow is that of the approval or, before one, the default window. It is left out once nothing waits.
	NextWindow *start       `json:"nextWindow,omitempty"`
	Deadline   *metav1.Time `json:"deadline,omitempty"`

	Reviewer        *supervisor.Reviewer `json:"reviewer,omitempty"`
	ReviewTimestamp *metav1.Time         `json:"reviewTimestamp,omitempty"`
	Comments        string               `json:"comments,omitempty"`
}

func newProposal(r *supervisor.Recommendation, windows calendar) proposal {
	s, op := &r.Status, operationOf(r)
	p := proposal{
		Namespace: r.Namespace, Name: r.Name, Created: r.CreationTimestamp.UTC(), Target: r.Spec.Target,
		Type: cmp.Or(op.Spec.Type, op.Kind), RequiresPerson: r.Spec.RequireExplicitApproval,
		State: stateOf(s), ApprovalStatus: s.ApprovalStatus, Phase: s.Phase, Reason: s.Reason, Deadline: r.Spec.Deadline,
		Reviewer: s.Reviewer, ReviewTimestamp: s.ReviewTimestamp, Comments: s.Comments,
	}
	if request := requestOf(r); request != nil {
		p.Risk, p.Breaking = request.Risk, request.Breaking
	}
	if p.State == pending || p.State == approved {
		next := windows.start(r, s.ApprovedWindow)
		if next.Unknown && s.NextWindowStart != nil {
			next = start{At: s.NextWindowStart.UTC()} // the controller reads every window
		}
		p.NextWindow = &next
	}
	return p
}

func (p proposal) risk() string {
	if p.Breaking {
		return cmp.Or(p.Risk, "Unrated") + ",breaking"
	}
	return p.Risk
}

// operation is what any kind of operation may say of itself.
type operation struct {
	metav1.TypeMeta `json:",inline"`
	Spec            struct {
		Type string `json:"type"`
	} `json:"spec"`
}

func operationOf(r *supervisor.Recommendation) (op operation) {
	_ = json.Unmarshal(r.Spec.Operation.Raw, &op) // a field of another shape stays empty
	return op
}

// requestOf returns the spec of the embedded KafkaOpsRequest, or nil for any other operation.
func requestOf(r *supervisor.Recommendation) *ops.RequestSpec {
	var request ops.KafkaOpsRequest
	if json.Unmarshal(r.Spec.Operation.Raw, &request) != nil || request.APIVersion != ops.APIVersion || request.Kind != ops.Kind {
		return nil
	}
	return &request.Spec
}

// state is the decision and the phase in one word. It does not wait for the controller to catch up.
type state string

const (
	pending   state = "Pending"
	approved  state = "Approved"
	running   state = "Running"
	succeeded state = "Succeeded"
	failed    state = "Failed"
	rejected  state = "Rejected"
	outdated  state = "Outdated"
	skipped   state = "Skipped"
)

func stateOf(s *supervisor.RecommendationStatus) state {
	switch {
	case s.Phase == supervisor.PhaseSucceeded:
		return succeeded
	case s.Phase == supervisor.PhaseFailed && s.Finished():
		return failed
	case s.Phase == supervisor.PhaseInProgress:
		return running
	case s.ApprovalStatus == supervisor.ApprovalRejected:
		return rejected
	case s.Outdated:
		return outdated
	case s.Finished():
		return skipped
	case s.ApprovalStatus == supervisor.ApprovalApproved:
		return approved
	}
	return pending
}

func (s state) finished() bool { return s != pending && s != approved && s != running }
