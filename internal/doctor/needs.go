package doctor

import (
	"cmp"
	"slices"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/plan"
	"github.com/sluice-gitops/sluice/internal/state"
)

// right is an operation on a topic, or on the cluster where topic is empty.
type right struct {
	topic     string
	operation api.Operation
}

func (r right) resource() state.Pattern {
	if r.topic == "" {
		return state.TheCluster
	}
	return state.TopicPattern(r.topic)
}

func (r right) compare(other right) int {
	return cmp.Or(cmp.Compare(r.topic, other.topic), cmp.Compare(r.operation, other.operation))
}

// urgency is how surely a right is needed.
type urgency int

const (
	// optional rights can be lacking in a run that exits 0.
	optional urgency = iota + 1
	// possible rights would change an object that could not be read.
	possible
	certain
)

// need is why a right is needed, by the most urgent of its uses.
type need struct {
	urgency urgency
	uses    []string
}

type needs map[right]need

func (n needs) add(r right, u urgency, use string) {
	switch known := n[r]; {
	case u > known.urgency:
		n[r] = need{u, []string{use}}
	case u == known.urgency && !slices.Contains(known.uses, use):
		n[r] = need{u, append(known.uses, use)}
	}
}

// The operation that a change takes: on its topic, or else on the cluster.
var (
	topicRights = map[plan.Action]api.Operation{
		plan.ActionCreateTopic: api.OpCreate, plan.ActionUpdateTopicConfig: api.OpAlterConfigs,
		plan.ActionIncreasePartitions: api.OpAlter, plan.ActionDeleteTopic: api.OpDelete,
	}
	clusterRights = map[plan.Family]api.Operation{
		plan.ACLs: api.OpAlter, plan.Users: api.OpAlter, plan.Quotas: api.OpAlterConfigs,
	}
)

// needsOf returns the rights in Kafka that it takes to read the claims, and to carry out their plan with every gate open.
func needsOf(claims *state.Claims, live *state.Snapshot, p *plan.Plan) needs {
	n := needs{}
	for _, c := range claims.Topics {
		n.topic(c, live.Topics.Get(c.Want.Name).Presence)
	}
	onCluster(n, claims.ACLs, "ACLs", api.OpDescribe, api.OpAlter, live.ACLs, state.ACL.Scope)
	onCluster(n, claims.Users, "users", api.OpDescribe, api.OpAlter, live.Users, func(u state.UserSpec) string { return u.Name })
	onCluster(n, claims.Quotas, "quotas", api.OpDescribeConfigs, api.OpAlterConfigs, live.Quotas, func(q state.Quota) state.Entity { return q.Entity })

	n.unplannedMoves(claims, live, p)
	for _, step := range p.Steps {
		if !wouldRun(step) {
			continue
		}
		action, u := step.Change.Action(), certain
		use := string(action)
		if step.Change.Gate() == state.Prune {
			u, use = optional, use+" under --prune"
		}
		if move, ok := step.Change.(plan.UpdateReplicationFactor); ok {
			n.move(move.Topic, certain, claims.Rules.Throttle > 0 && move.To > move.From)
		} else if throttle, ok := step.Change.(plan.EditThrottle); ok {
			n.throttle(throttle, use)
		} else if operation, onTopic := topicRights[action]; onTopic {
			n.add(right{step.Change.Describe().Target, operation}, u, use)
		} else if operation, inKafka := clusterRights[action.Family()]; inKafka {
			n.add(right{"", operation}, u, use)
		}
	}
	return n
}

func wouldRun(step *plan.Step) bool { return step.Verdict == plan.Run }

// toRead returns how much an owner's reads matter: an unreadable ObserveOnly object only warns.
func toRead(owner *state.Owner, what string) (urgency, string) {
	if owner.Mode == api.ObserveOnly {
		return optional, "observing " + what
	}
	return certain, "reading " + what
}

func (n needs) topic(c state.Claim[state.TopicSpec], presence state.Presence) {
	if !c.Owner.Acts() {
		return
	}
	name, configured := c.Want.Name, len(c.Want.Config)+len(c.Want.Unset) > 0
	u, use := toRead(c.Owner, "the topic")
	n.add(right{name, api.OpDescribe}, u, use)
	if configured {
		u, use = toRead(c.Owner, "its configs")
		n.add(right{name, api.OpDescribeConfigs}, u, use)
	}
	if presence != state.Unknown || c.Owner.Mode != api.Enforce {
		return
	}
	actions := []plan.Action{plan.ActionCreateTopic, plan.ActionIncreasePartitions}
	if c.Owner.Standing == state.Deleting {
		actions = []plan.Action{plan.ActionDeleteTopic}
	} else if configured {
		actions = append(actions, plan.ActionUpdateTopicConfig)
	}
	for _, action := range actions {
		n.add(right{name, topicRights[action]}, possible, string(action))
	}
}

// onCluster adds the needs of a kind whose objects all go by rights on the cluster.
func onCluster[W any, K comparable, V any](n needs, claims []state.Claim[W], what string, read, write api.Operation, live state.Readings[K, V], key func(W) K) {
	for _, c := range claims {
		if !c.Owner.Acts() {
			continue
		}
		u, use := toRead(c.Owner, what)
		n.add(right{"", read}, u, use)
		if c.Owner.Mode == api.Enforce && live.Get(key(c.Want)).Presence == state.Unknown {
			n.add(right{"", write}, possible, "changing "+what)
		}
	}
}
