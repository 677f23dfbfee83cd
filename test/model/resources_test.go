package model_test

import (
	"slices"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/compile"
	"github.com/sluice-gitops/sluice/internal/state"
)

const password = "s3cr3t-of-the-model"

// resource is the model's own idea of a resource. sluice sees only its manifest.
type resource struct {
	kind api.Kind
	name string
	// about is its topic or its principal.
	about string
	// wants are the objects that it declares. A config key that is "" must have no override.
	wants []edit

	mode                                 api.Mode
	absent, terminating, orphan          bool
	invalid, unselected                  bool
	exclusive, revokeAll, ignoresGrowth  bool
	destructive, delete, prune, proposes bool

	topicID string // as its status has it
	// The same approvals, as the model and as sluice keep them.
	approved         map[approval]bool
	approvedDeletion bool
	fingerprints     state.Set[string]
}

func (r *resource) want(o object) (string, bool) {
	if i := slices.IndexFunc(r.wants, func(e edit) bool { return e.object == o }); i >= 0 {
		return r.wants[i].to, true
	}
	return "", false
}

func (r *resource) declares(o object) bool {
	_, declared := r.want(o)
	return declared
}

func (r *resource) manifest() api.Resource {
	var m api.Resource
	switch r.kind {
	case api.KindTopic:
		m = &api.KafkaTopic{Spec: r.topicSpec()}
	case api.KindAccessPolicy:
		p := &api.KafkaAccessPolicy{}
		for _, e := range r.wants {
			a := e.acl
			p.Spec.Rules = append(p.Spec.Rules, api.AccessRule{
				Principal: a.Principal, Permission: a.Permission, Operations: []api.Operation{a.Operation},
				Resource: api.ACLResource{Type: a.Resource.Type, Name: a.Resource.Name, PatternType: a.Resource.PatternType},
			})
		}
		m = p
	case api.KindQuota:
		limits := map[api.Limit]float64{}
		for _, e := range r.wants {
			limits[api.Limit(e.key)] = float64(number(e.to))
		}
		m = &api.KafkaQuota{Spec: api.QuotaSpec{Entity: api.QuotaEntity{User: r.about}, Limits: api.LimitsOf(limits)}}
	case api.KindUser:
		m = &api.KafkaUser{Spec: api.UserSpec{
			Username: strings.TrimPrefix(r.about, "User:"), RevokeAll: r.revokeAll,
			Mechanism: api.SCRAMMechanism(r.wants[0].key), Iterations: new(number(r.wants[0].to)),
		}}
	default:
		b := &api.KafkaRoleBinding{Spec: api.RoleBindingSpec{Principal: r.about, Role: role, Scope: api.RoleScope{Type: api.ScopeKafka}}}
		for _, e := range r.wants {
			b.Spec.Resources = append(b.Spec.Resources, e.binding.Resource)
		}
		m = b
	}
	m.SetName(r.name)
	m.Common().Reconciliation = &api.Reconciliation{Mode: r.mode}
	if r.absent {
		m.Common().Ensure = api.Absent
	}
	return m
}

func (r *resource) topicSpec() api.TopicSpec {
	spec := api.TopicSpec{TopicName: r.about, Config: map[string]api.ConfigValue{}, Access: &api.TopicAccess{Exclusive: r.exclusive}}
	if r.ignoresGrowth {
		spec.Drift = &api.DriftRules{IgnoreFields: []string{"partitions"}}
	}
	for _, e := range r.wants {
		switch {
		case e.kind == partitions:
			spec.Partitions = number(e.to)
		case e.kind == config && e.to == "":
			spec.UnsetConfig = append(spec.UnsetConfig, e.key)
		case e.kind == config:
			spec.Config[e.key] = api.ConfigValue(e.to)
		case e.kind == level:
			spec.Schema = &api.TopicSchema{Format: api.Avro, Compatibility: api.Compatibility(e.to)}
		case e.kind == acl:
			spec.Access.Producers = append(spec.Access.Producers, api.Producer{Principal: e.name, Operations: []api.Operation{e.acl.Operation}})
		}
	}
	return spec
}

// secrets counts how often a password is fetched.
type secrets struct{ fetched int }

func (*secrets) Schema(api.Ref) (string, error) { return "", compile.ErrElsewhere }

func (s *secrets) Password(*api.KafkaUser) (string, error) {
	s.fetched++
	return password, nil
}

// claims compiles the manifests, with the standing and consent that the operator gives each.
func (m *model) claims(values *secrets) *state.Claims {
	c := compile.Compiler{Cluster: api.ClusterSpec{Safety: &m.safety}, Values: values}
	for _, r := range m.resources {
		manifest := r.manifest()
		owner := compile.NewOwner(manifest)
		if r.terminating {
			owner.Standing, owner.Absent = state.Deleting, false
		}
		if m.inert(r) {
			owner.Standing = state.Protecting
		}
		// Consent is given even where it must not count.
		owner.Consent = state.Consent{Destructive: r.destructive, Delete: r.mayDelete(), Prune: r.prune}
		owner.Approved, owner.ProposesPrune, owner.Idle = r.fingerprints, r.proposes, r.unselected
		if err := c.Add(manifest, owner).Err(); err != nil {
			panic(err)
		}
		if r.kind == api.KindTopic {
			c.Claims.Topics[len(c.Claims.Topics)-1].Want.ID = state.ParseTopicID(r.topicID)
		}
	}
	return &c.Claims
}
