package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sluice-gitops/sluice/internal/diag"
	"github.com/sluice-gitops/sluice/internal/state"
)

// revocations removes all that absent users with revokeAll hold and no resource declares.
func (b *builder) revocations(claims *state.Claims) {
	revoking := slices.DeleteFunc(slices.Clone(claims.Users), func(c state.Claim[state.UserSpec]) bool {
		return !c.Want.RevokeAll || !b.removes(c.Owner)
	})
	if len(revoking) == 0 {
		return
	}
	acls, quotas := map[state.ACL]*state.Owner{}, map[state.Entity]*state.Owner{}
	for _, c := range claims.ACLs {
		acls[c.Want] = c.Owner
	}
	for _, c := range claims.Quotas {
		quotas[c.Want.Entity] = c.Owner
	}
	revoked := state.Set[state.ACL]{}
	for _, c := range revoking {
		principal, keepers := c.Want.Principal(), state.Set[*state.Owner]{}
		if live := b.live.ACLs.Get(state.ACLScope{Principal: principal}); live.Presence == state.Unknown && !state.NoAuthorizer(live.Err) {
			b.unknown(c.Owner, ACLs, "the ACLs of "+principal, live.Err)
		} else {
			for _, acl := range slices.SortedFunc(slices.Values(live.Value), state.ACL.Compare) {
				if keeper := acls[acl]; keeper != nil {
					keepers.Add(keeper)
				} else if step := b.add(DeleteACL{acl, state.Delete}, c.Owner); step.Verdict == Run {
					revoked.Add(acl)
				}
			}
		}

		live := b.live.UserQuotas.Get(principal)
		if live.Presence == state.Unknown {
			b.unknown(c.Owner, Quotas, "the quotas of "+principal, live.Err)
		}
		for _, quota := range slices.SortedFunc(slices.Values(live.Value), func(x, y state.Quota) int { return cmp.Compare(x.Entity.String(), y.Entity.String()) }) {
			if keeper := quotas[quota.Entity]; keeper != nil {
				keepers.Add(keeper)
			} else {
				b.add(EditQuota{ActionDeleteQuota, quota.Entity, quota.Limits, nil}, c.Owner)
			}
		}
		b.Cleanups[c.Owner].retain(ACLs, slices.DeleteFunc(slices.Collect(maps.Keys(keepers)), b.removes))
	}
	// What is revoked need not be pruned as well.
	b.Steps = slices.DeleteFunc(b.Steps, func(s *Step) bool {
		c, ok := s.Change.(DeleteACL)
		return ok && c.Behind == state.Prune && revoked.Has(c.ACL)
	})
}

// warnOfSurvivors says what of an absent resource stays, since its author expects all of it to go.
func (b *builder) warnOfSurvivors() {
	for owner, cleanup := range b.Cleanups {
		if !owner.Absent {
			continue
		}
		if cleanup.Spared != "" {
			b.warn(owner, "spec.ensure", "nothing is removed, because "+cleanup.Spared)
		}
		for _, family := range slices.Sorted(maps.Keys(cleanup.RetainedBy)) {
			for _, keeper := range cleanup.RetainedBy[family] {
				b.warn(owner, "spec.ensure", "what "+keeper.String()+" declares stays: remove it there too, if it is to go")
			}
		}
	}
	slices.SortStableFunc(b.Warnings, func(x, y diag.Problem) int { return cmp.Compare(x.Resource, y.Resource) })
	b.Warnings = slices.Compact(b.Warnings)
}
