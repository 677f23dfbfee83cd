package model_test

import (
	"slices"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

// model says, from the manual's rules alone, which edits sluice may make. It calls nothing of the planner.
type model struct {
	resources []*resource // oldest first
	safety    api.Safety
}

// approval is consent to one edit, from one value, of one incarnation of a topic.
type approval struct {
	edit
	from, topicID string
}

func approvalOf(e edit, live facts) approval {
	a := approval{edit: e, from: live.effective(e.object)}
	if e.ofTopic() {
		a.topicID = live[e.topic()]
	}
	return a
}

// permit is why an edit may be made.
type permit string

const (
	forbidden   permit = ""
	ungated     permit = "no gate"
	destructive permit = "the Destructive gate"
	pruned      permit = "the Prune gate"
	deleted     permit = "the Delete gate"
	revoked     permit = "revokeAll"
)

func (r *resource) twinOf(other *resource) bool {
	return r != other && r.kind == other.kind && r.about == other.about && r.kind != api.KindAccessPolicy && r.kind != api.KindRoleBinding
}

// inert resources only keep what they declare.
func (m *model) inert(r *resource) bool {
	older := m.resources[:slices.Index(m.resources, r)]
	return r.invalid || slices.ContainsFunc(older, r.twinOf) || r.terminating && (r.orphan || r.mode != api.Enforce)
}

func (m *model) present(r *resource) bool { return !m.inert(r) && !r.absent && !r.terminating }

func (m *model) enforces(r *resource) bool {
	return m.present(r) && !r.unselected && r.mode == api.Enforce
}

// mayDelete is standing consent. Deleting a quota, user or role binding is consent in itself.
func (r *resource) mayDelete() bool {
	return r.delete || r.terminating && r.kind != api.KindTopic && r.kind != api.KindAccessPolicy
}

func (m *model) filter(keep func(*resource) bool) []*resource {
	return slices.DeleteFunc(slices.Clone(m.resources), func(r *resource) bool { return !keep(r) })
}

func all(resources []*resource, holds func(*resource) bool) bool {
	return !slices.ContainsFunc(resources, func(r *resource) bool { return !holds(r) })
}

// judge rules on edits to one state of the cluster.
type judge struct {
	*model
	live facts
	// approvals says whether single approvals count, beside standing consent.
	approvals bool
}

func (j judge) opens(r *resource, standing bool, e edit) bool {
	return standing || j.approvals && r.approved[approvalOf(e, j.live)]
}

// leaves reports whether a resource's clean-up may go ahead.
func (j judge) leaves(r *resource) bool {
	if j.inert(r) || j.present(r) || r.unselected || r.mode != api.Enforce || slices.ContainsFunc(j.resources, r.twinOf) {
		return false
	}
	if id := j.live[object{kind: topic, name: r.about}]; r.kind == api.KindTopic && r.terminating && (r.topicID == "" || id != "" && id != r.topicID) {
		return false
	}
	return r.mayDelete() || j.approvals && r.approvedDeletion
}

func (j judge) deletes(r *resource, e edit) bool { return j.leaves(r) && j.opens(r, r.mayDelete(), e) }

func (j judge) permit(e edit) permit {
	if e.to == "" && e.kind != config {
		return j.removal(e)
	}
	for _, r := range j.filter(j.enforces) {
		if want, declared := r.want(e.object); !declared || want != e.to || j.settled(r, e) {
			continue
		}
		if !j.gated(e) {
			return ungated
		} else if j.opens(r, r.destructive, e) {
			return destructive
		}
	}
	return forbidden
}

// settled reports whether a declared value calls for no write.
func (j judge) settled(r *resource, e edit) bool {
	switch {
	case e.kind == topic:
		return j.live[e.object] != ""
	case e.ofTopic() && j.live[e.topic()] == "":
		return true // it comes with the topic
	case e.kind == partitions:
		return r.ignoresGrowth || number(e.to) <= number(j.live[e.object])
	case e.to == "":
		return j.live[e.object] == ""
	case e.kind == acl && e.acl.Permission == api.Allow:
		deny := e.object
		deny.acl.Permission = api.Deny
		if slices.ContainsFunc(j.filter(j.present), func(r *resource) bool { return r.declares(deny) }) {
			return true
		}
	}
	return j.live.effective(e.object) == e.to
}

// keeps lists, for each level, those that keep all its guarantees.
var keeps = map[string][]string{
	"NONE":     {"BACKWARD", "FORWARD", "FULL"},
	"BACKWARD": {"FULL"},
	"FORWARD":  {"FULL"},
}

func (j judge) gated(e edit) bool {
	from := j.live.effective(e.object)
	switch e.kind {
	case partitions:
		return true
	case level:
		return !slices.Contains(keeps[from], e.to)
	case config:
		to := e.to
		if to == "" {
			to = brokerValue
		}
		return j.safety.GateDataLoss && e.key == "retention.ms" && number(to) < number(from)
	default:
		return false
	}
}

func (j judge) removal(e edit) permit {
	declaring := j.filter(func(r *resource) bool {
		return r.declares(e.object) || e.kind == limit && r.kind == api.KindQuota && r.about == e.name
	})
	deletes := func(r *resource) bool { return j.deletes(r, e) }
	revokes := func(r *resource) bool {
		return r.revokeAll && r.absent && !r.terminating && r.about == e.name && deletes(r)
	}
	switch {
	case j.live[e.object] == "" || e.kind == level || e.kind == partitions:
		return forbidden
	case all(declaring, j.leaves) && slices.ContainsFunc(declaring, deletes):
		return deleted
	case e.kind != binding && len(declaring) == 0 && slices.ContainsFunc(j.resources, revokes):
		return revoked
	case e.kind == limit && slices.ContainsFunc(declaring, func(r *resource) bool {
		return j.enforces(r) && !r.declares(e.object) && j.opens(r, r.destructive, e)
	}):
		return destructive
	case !e.grant() || len(declaring) > 0:
		return forbidden
	}
	covering := j.covering(e.object)
	agrees := func(r *resource) bool { return !j.inert(r) && r.mode == api.Enforce && j.opens(r, r.prune, e) }
	if slices.ContainsFunc(covering, j.enforces) && all(covering, agrees) {
		return pruned
	}
	return forbidden
}

func sameScope(a, b object) bool {
	return a.kind == b.kind && a.name == b.name && a.acl.Resource == b.acl.Resource
}

// covering returns the resources whose scope holds a grant.
func (m *model) covering(o object) []*resource {
	return m.filter(func(r *resource) bool {
		return r.exclusive && o.acl.Permission == api.Allow && o.acl.Resource == topicPattern(r.about) ||
			slices.ContainsFunc(r.wants, func(e edit) bool { return sameScope(e.object, o) })
	})
}

// mayAdminister reports whether ACLs let sluice alter the cluster.
func mayAdminister(live facts) bool {
	has := func(p api.Permission) bool {
		return live[ownRight(p, api.OpAlter)] != "" || live[ownRight(p, api.OpAll)] != ""
	}
	return has(api.Allow) && !has(api.Deny)
}
