package model_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/state"
)

// There are few names, so that resources and hand-made objects often meet.
var (
	topicNames = []string{"orders", "payments", "audit"}
	principals = []string{"User:shop", "User:shop", "User:billing", selfName}
	kinds      = []api.Kind{api.KindTopic, api.KindTopic, api.KindTopic, api.KindAccessPolicy, api.KindAccessPolicy, api.KindQuota, api.KindUser, api.KindRoleBinding}
)

const role = "DeveloperRead"

func topicPattern(name string) state.Pattern {
	return state.Pattern{Type: api.ResourceTopic, Name: name, PatternType: api.Literal}
}

func ownRight(p api.Permission, op api.Operation) object {
	return aclObject(state.ACL{Principal: selfName, Permission: p, Operation: op, Resource: state.TheCluster, Host: "*"})
}

// dice draws the parts of a history.
type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// value draws an object of a kind, for a topic or a principal, with a value.
func (d dice) value(k kind, about string) edit {
	o := object{kind: k, name: about}
	switch k {
	case partitions:
		return edit{o, oneOf(d, "1", "2", "3", "4")}
	case config:
		o.key = oneOf(d, "retention.ms", "retention.ms", "max.message.bytes")
		return edit{o, oneOf(d, "1000", brokerValue, "9000", "")}
	case level:
		o.name += "-value"
		return edit{o, oneOf(d, "NONE", "BACKWARD", "FORWARD", "FULL")}
	case limit:
		o.key = string(oneOf(d, api.ProducerByteRate, api.ConsumerByteRate))
		return edit{o, oneOf(d, "100", "200")}
	case credential:
		o.key = string(oneOf(d, api.SCRAMSHA256, api.SCRAMSHA512))
		return edit{o, oneOf(d, "4096", "8192")}
	case acl:
		o = aclObject(state.ACL{
			Principal: oneOf(d, principals[:3]...), Permission: api.Allow, Host: "*",
			Operation: oneOf(d, api.OpRead, api.OpWrite, api.OpDescribe), Resource: topicPattern(about),
		})
	case binding:
		o = bindingObject(state.Binding{
			Principal: about, Role: role, ScopeType: api.ScopeKafka,
			Resource: api.RoleResource{Type: api.RoleTopic, Name: oneOf(d, topicNames...), PatternType: api.Literal},
		})
	default:
	}
	return edit{o, exists}
}

// rule draws any ACL: also a Deny, a prefix, or one of sluice's own.
func (d dice) rule() edit {
	e := d.value(acl, oneOf(d, topicNames...))
	if d.oneIn(5) {
		e.object = ownRight(api.Allow, oneOf(d, api.OpAlter, api.OpAll, api.OpDescribe))
	} else if d.oneIn(6) {
		e.acl.Resource.PatternType = api.Prefixed
	}
	if d.oneIn(6) {
		e.acl.Permission = api.Deny
	}
	return e
}

func (d dice) resource(serial int) *resource {
	r := &resource{
		kind: oneOf(d, kinds...), name: fmt.Sprint("r", d.IntN(10), "-", serial), about: oneOf(d, principals...), mode: api.Enforce,
		approved: map[approval]bool{}, fingerprints: state.Set[string]{},
	}
	if r.kind == api.KindTopic {
		r.about = oneOf(d, topicNames...)
	}
	d.spec(r)
	d.consent(r)
	return r
}

// spec draws all that a resource declares.
func (d dice) spec(r *resource) {
	r.wants = nil
	some := func(least, most int, draw func() edit) {
		for range least + d.IntN(most-least+1) {
			if e := draw(); !r.declares(e.object) {
				r.wants = append(r.wants, e)
			}
		}
	}
	of := func(k kind) func() edit { return func() edit { return d.value(k, r.about) } }
	switch r.kind {
	case api.KindTopic:
		some(1, 1, of(topic))
		some(1, 1, of(partitions))
		some(0, 2, of(config))
		some(0, 1, of(level))
		some(0, 3, of(acl))
		r.exclusive, r.ignoresGrowth = d.oneIn(3), d.oneIn(6)
	case api.KindAccessPolicy:
		some(1, 4, d.rule)
	case api.KindQuota:
		some(1, 2, of(limit))
	case api.KindUser:
		some(1, 1, of(credential))
		r.revokeAll = d.oneIn(2)
	default:
		some(1, 2, of(binding))
	}
}

func (d dice) consent(r *resource) {
	r.destructive, r.delete, r.prune = d.oneIn(3), d.oneIn(2), d.oneIn(2)
	r.proposes = !r.prune && d.oneIn(2)
}

func (d dice) safety() api.Safety {
	s := api.Safety{GateDataLoss: d.oneIn(2), AllowLockout: d.oneIn(8)}
	if d.oneIn(4) {
		s.MaxRemovals = new(d.Int32N(3))
	}
	return s
}

// byHand draws what someone does to the cluster behind sluice's back.
func (d dice) byHand() edit {
	k := oneOf(d, topic, partitions, config, level, limit, credential, acl, acl, acl, binding)
	e := d.value(k, oneOf(d, topicNames...))
	if k == acl {
		e = d.rule()
	} else if slices.Contains([]kind{limit, credential, binding}, k) {
		e = d.value(k, oneOf(d, principals...))
	}
	if k != partitions && d.oneIn(4) {
		e.to = ""
	}
	return e
}

func (d dice) weather() weather {
	w := weather{seed: d.Uint64(), blindPlan: d.oneIn(3), blindReadBack: d.oneIn(6), otherCluster: d.oneIn(20)}
	if !d.oneIn(4) {
		w.faults = []fault{refused, ignored, late, tooLate, lostMade, lostSent, killed}
	}
	return w
}
