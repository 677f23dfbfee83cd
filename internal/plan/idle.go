package plan

import (
	"slices"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/state"
)

// noteIdleGrants finds the grants that resources outside this run still lack. Like one
// that failed, such a grant may be the replacement of what this run would remove.
func (b *builder) noteIdleGrants(claims *state.Claims) {
	if !slices.ContainsFunc(b.Steps, func(s *Step) bool { return s.Verdict == Run && s.Counted() }) {
		return
	}
	noteMissing(b, claims.ACLs, b.live.ACLs, func(a state.ACL) CreateACL { return CreateACL{ACL: a} })
	noteMissing(b, claims.Bindings, b.live.Bindings, func(g state.Binding) AddRoleBinding { return AddRoleBinding{Binding: g} })
}

func noteMissing[G grant[G, S], S scope, C interface {
	comparable
	Change
}](b *builder, claims []state.Claim[G], readings state.Readings[S, []G], create func(G) C) {
	made := state.Set[C]{}
	for _, step := range b.Steps {
		if c, ok := step.Change.(C); ok && step.Verdict == Run {
			made.Add(c)
		}
	}
	for _, c := range claims {
		if o := c.Owner; !o.Idle || o.Standing != state.Active || o.Mode != api.Enforce {
			continue
		}
		if live, read := readings[c.Want.Scope()]; read && !slices.Contains(live.Value, c.Want) && !made.Has(create(c.Want)) {
			b.unread = append(b.unread, &Step{Change: create(c.Want), Owners: []*state.Owner{c.Owner}})
		}
	}
}
