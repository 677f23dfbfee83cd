package sync

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configsync "github.com/sluice-gitops/sluice/api/configsync/v1beta1"
)

// The reasons of conditions.
const (
	reasonValidation = "Validation"
	reasonSetup      = "Setup"
	reasonSource     = "Source"
	reasonRendering  = "Rendering"
	reasonSync       = "Sync"
	reasonDeleting   = "ResourcesDeleting"
	reasonDestroy    = "DestroyFailure"
)

func truth(holds bool) metav1.ConditionStatus {
	if holds {
		return metav1.ConditionTrue
	}
	return metav1.ConditionFalse
}

// setCondition moves the times only when something else has changed, so that a pass at rest writes nothing.
func (p *pass) setCondition(next configsync.Condition) {
	next.Message = brief(next.Message)
	now, c := new(metav1.Now()), p.status.Condition(next.Type)
	if c == nil {
		next.LastUpdateTime, next.LastTransitionTime = now, now
		p.status.Conditions = append(p.status.Conditions, next)
		return
	}
	if next.LastUpdateTime, next.LastTransitionTime = c.LastUpdateTime, c.LastTransitionTime; equality.Semantic.DeepEqual(next, *c) {
		return
	}
	if next.LastUpdateTime = now; next.Status != c.Status {
		next.LastTransitionTime = now
	}
	*c = next
}

func (p *pass) setStage(stage *configsync.Stage, commit, message string, problems []*problem) {
	next := originOf(p.settings)
	next.Commit, next.Message, next.LastUpdate = commit, message, stage.LastUpdate
	if next.Errors, next.ErrorSummary = listErrors(problems); !equality.Semantic.DeepEqual(next, *stage) {
		next.LastUpdate = new(metav1.Now())
		*stage = next
	}
}

func (p *pass) setUpStarted() {
	p.status.ObservedGeneration, p.status.Reconciler = p.object.GetGeneration(), p.id.ServiceAccount()
	p.setCondition(configsync.Condition{Type: configsync.ConditionReconciling, Status: metav1.ConditionTrue, Reason: reasonSetup, Message: "Setting up"})
	p.setCondition(configsync.Condition{Type: configsync.ConditionStalled, Status: metav1.ConditionFalse})
	p.setCondition(configsync.Condition{Type: configsync.ConditionSyncing, Status: metav1.ConditionTrue, Reason: reasonSource, Message: "Fetching"})
}

func (p *pass) setUpDone() {
	p.setCondition(configsync.Condition{Type: configsync.ConditionReconciling, Status: metav1.ConditionFalse})
	p.setCondition(configsync.Condition{Type: configsync.ConditionStalled, Status: metav1.ConditionFalse})
}

func (p *pass) stall(reason string, err error) {
	p.status.ObservedGeneration = p.object.GetGeneration()
	p.setCondition(configsync.Condition{Type: configsync.ConditionReconciling, Status: metav1.ConditionFalse})
	p.setCondition(configsync.Condition{
		Type: configsync.ConditionStalled, Status: metav1.ConditionTrue, Reason: reason, Message: err.Error(),
		ErrorSummary: &configsync.ErrorSummary{TotalCount: 1, ErrorCountAfterTruncation: 1},
	})
	p.setCondition(configsync.Condition{Type: configsync.ConditionSyncing, Status: metav1.ConditionFalse, Reason: reason, Message: "Stalled"})
}

// writeStatus stores the status, if it has changed. An edit of the Sync during a long pass does not void it.
func (p *pass) writeStatus(ctx context.Context) error {
	if equality.Semantic.DeepEqual(p.status, p.object.SyncStatus()) {
		return nil
	}
	patch, err := json.Marshal([]map[string]any{
		{"op": "test", "path": "/metadata/uid", "value": p.uid},
		{"op": "add", "path": "/status", "value": p.status},
	})
	if err != nil {
		return err
	}
	// The answer is not kept: it may hold a newer spec than this pass has checked.
	if err := p.server.Status().Patch(ctx, p.id.New(), client.RawPatch(types.JSONPatchType, patch)); err != nil {
		return client.IgnoreNotFound(err)
	}
	p.status.DeepCopyInto(p.object.SyncStatus())
	return nil
}
