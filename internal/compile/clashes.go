package compile

import (
	"fmt"
	"slices"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/diag"
	"github.com/sluice-gitops/sluice/internal/state"
)

// Clash is two claims that cannot both stand. First was compiled before Second.
type Clash struct {
	First, Second Party
	What          string // the object, as in `topic orders`
}

// Party is one side of a clash.
type Party struct {
	Owner *state.Owner
	Field string
}

// String names the resource and, where it has one, its place.
func (p Party) String() string {
	if at := p.Owner.Problem(diag.Note, p.Field, "").Position; at.File != "" {
		return fmt.Sprintf("%s at %s", p.Owner, at)
	}
	return p.Owner.String()
}

// Duplicates finds the claims on an object that an earlier resource claims too.
// Shared objects have no duplicates.
func Duplicates(c *state.Claims) []Clash {
	return slices.Concat(
		duplicates(c.Topics, func(t state.TopicSpec) string { return "topic " + t.Name }),
		duplicates(c.Quotas, func(q state.Quota) string { return "the quota of " + q.Entity.String() }),
		duplicates(c.Users, func(u state.UserSpec) string { return "user " + u.Name }),
		subjectDuplicates(c.Subjects),
	)
}

func duplicates[V any](claims []state.Claim[V], identity func(V) string) []Clash {
	var clashes []Clash
	first := make(map[string]Party, len(claims))
	for _, c := range claims {
		what, party := identity(c.Want), Party{c.Owner, c.Field}
		if earlier, taken := first[what]; taken {
			clashes = append(clashes, Clash{earlier, party, what})
		} else {
			first[what] = party
		}
	}
	return clashes
}

// Conflicts finds the ACLs that active resources declare as both Deny (First) and Allow (Second).
func Conflicts(c *state.Claims) []Clash {
	denied := map[state.ACL]Party{}
	for _, claim := range c.ACLs {
		if claim.Want.Permission == api.Deny && claim.Owner.Standing == state.Active {
			denied[claim.Want.As(api.Allow)] = Party{claim.Owner, claim.Field}
		}
	}
	var clashes []Clash
	for _, claim := range c.ACLs {
		if denier, ok := denied[claim.Want]; ok && claim.Owner.Standing == state.Active {
			clashes = append(clashes, Clash{denier, Party{claim.Owner, claim.Field}, claim.Want.String()})
		}
	}
	return clashes
}

// Check reports every clash as an error, for a caller that takes all resources or none.
func Check(c *state.Claims) diag.Problems {
	var problems diag.Problems
	report := func(clash Clash, format string) {
		message := fmt.Sprintf(format, clash.What, clash.First)
		problems = append(problems, clash.Second.Owner.Problem(diag.Error, clash.Second.Field, message))
	}
	duplicated := state.Set[*state.Owner]{}
	for _, clash := range Duplicates(c) {
		duplicated.Add(clash.Second.Owner)
		report(clash, "%s is also declared by %s: keep one of the two")
	}
	names := make([]state.Claim[state.ResourceID], len(c.Owners))
	for i, owner := range c.Owners {
		names[i] = state.Claim[state.ResourceID]{Owner: owner, Want: owner.ResourceID, Field: "metadata.name"}
	}
	for _, clash := range duplicates(names, func(id state.ResourceID) string { return id.String() }) {
		if !duplicated.Has(clash.Second.Owner) {
			clash.What = clash.Second.Owner.Name
			report(clash, "the name %s is taken by %s: rename or merge them")
		}
	}
	for _, clash := range Conflicts(c) {
		report(clash, "%q is declared as Deny by %s: remove one of the two")
	}
	return problems
}
