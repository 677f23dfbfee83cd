package doctor

import (
	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/plan"
	"github.com/sluice-gitops/sluice/internal/state"
)

// move adds what it takes to change a topic's replication factor.
func (n needs) move(topic string, u urgency, throttled bool) {
	rights := []right{{"", api.OpDescribe}, {"", api.OpDescribeConfigs}, {"", api.OpAlter}, {topic, api.OpDescribeConfigs}}
	if throttled {
		rights = append(rights, right{"", api.OpAlterConfigs}, right{topic, api.OpAlterConfigs})
	}
	for _, r := range rights {
		n.add(r, u, string(plan.ActionUpdateReplicationFactor))
	}
}

// throttle adds what it takes to clear what an earlier move has left.
func (n needs) throttle(c plan.EditThrottle, use string) {
	if len(c.Brokers) > 0 {
		n.add(right{"", api.OpAlterConfigs}, certain, use)
	}
	for _, edit := range c.Lists {
		n.add(right{edit.Topic, api.OpAlterConfigs}, certain, use)
	}
}

// unplannedMoves adds the moves that the plan lacks, or may lack, because something could not be read.
func (n needs) unplannedMoves(claims *state.Claims, live *state.Snapshot, p *plan.Plan) {
	unread := state.Set[*state.Owner]{}
	for _, u := range p.Unknowns {
		if u.Family == plan.Topics && u.Owner.Standing == state.Active && u.Owner.Mode == api.Enforce {
			unread.Add(u.Owner)
		}
	}
	for _, c := range claims.Topics {
		want, topic := c.Want.ReplicationFactor, live.Topics.Get(c.Want.Name)
		if !claims.Rules.Reassigns || !unread.Has(c.Owner) || want == 0 || c.Want.Ignores(api.FieldReplicationFactor) {
			continue
		}
		if have := topic.Value.Replicas.Usual; topic.Presence == state.Unknown {
			n.move(c.Want.Name, possible, claims.Rules.Throttle > 0)
		} else if want != have {
			n.move(c.Want.Name, certain, claims.Rules.Throttle > 0 && want > have)
		}
	}
}
