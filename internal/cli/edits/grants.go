package edits

import (
	"slices"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	kafkaapi "github.com/sluice-gitops/sluice/api/kafka/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/text/wording"
)

// revokedBy returns the principals that lose everything in their name.
func revokedBy(claims *state.Claims) state.Set[string] {
	principals := state.Set[string]{}
	for _, c := range claims.Users {
		if c.Want.RevokeAll {
			principals.Add(c.Want.Principal())
		}
	}
	for _, c := range claims.Applications {
		if c.Owner.Absent && c.Owner.Prefixes == nil {
			principals.Add(c.Want.Principal)
		}
	}
	return principals
}

// application returns the one that owns a principal after the edit, or nil.
func (r *review) application(principal string) *state.Owner {
	for _, c := range r.after.Applications {
		if c.Want.Principal == principal {
			return c.Owner
		}
	}
	return nil
}

// covered reports whether the plan itself shows the grant of a principal on a name, for its application or the topic's sharing.
func (r *review) covered(was *state.Owner, principal, name string) bool {
	if app := r.application(principal); app != nil && app.Reaches(name) {
		return true
	}
	return !was.Reaches(name) && slices.ContainsFunc(r.after.Sharings, func(c state.Claim[state.Sharing]) bool {
		return c.Want.Topic == name && (r.application(principal) != nil || !c.Want.Admits(was.Namespace, api.OpDescribe))
	})
}

// activeScopes returns the scopes in which a plan itself shows what is no longer declared.
func activeScopes[V any, S comparable](claims []state.Claim[V], scope func(V) S) state.Set[S] {
	scopes := state.Set[S]{}
	for _, c := range claims {
		if asks(c.Owner) {
			scopes.Add(scope(c.Want))
		}
	}
	return scopes
}

func same[V any](v V) V { return v }

// entry is what one resource gave one principal.
type entry[G any] struct {
	owner     *state.Owner
	principal string
	grants    []G
}

// entries groups claims by resource and principal, in their order.
func entries[G any](claims []state.Claim[G], principal func(G) string) (all []entry[G]) {
	type key struct {
		owner     *state.Owner
		principal string
	}
	index := map[key]int{}
	for _, c := range claims {
		k := key{c.Owner, principal(c.Want)}
		if _, seen := index[k]; !seen {
			index[k], all = len(all), append(all, entry[G]{owner: k.owner, principal: k.principal})
		}
		all[index[k]].grants = append(all[index[k]].grants, c.Want)
	}
	return all
}

func (r *review) acls() {
	scopes, exclusive := activeScopes(r.after.ACLs, state.ACL.Scope), activeScopes(r.after.Exclusives, same)
	gone := slices.DeleteFunc(dropped(r.before.ACLs, slices.Concat(r.after.ACLs, r.after.Undo.ACLs), same), func(c state.Claim[state.ACL]) bool {
		acl := c.Want
		return scopes.Has(acl.Scope()) || r.revoked.Has(acl.Principal) ||
			acl.Permission == api.Allow && (exclusive.Has(acl.Resource) || r.covered(c.Owner, acl.Principal, acl.Resource.Name))
	})
	for _, e := range entries(gone, func(acl state.ACL) string { return acl.Principal }) {
		how := "declare them in a KafkaAccessPolicy with ensure: Absent, and apply with --allow-delete"
		switch now := r.now[e.owner.ResourceID]; {
		case now == nil && e.owner.Kind == api.KindTopic: // putting it back as absent would delete the topic too
		case now == nil:
			how = r.toRemove(e.owner)
		case now.Absent:
			how = "keep them declared beside ensure: Absent"
		case now.Kind == api.KindTopic && slices.ContainsFunc(e.grants, r.onOwnTopic(now)):
			how += "; or, for those on the topic, set access.exclusive: true and apply with --prune"
		}
		r.warn(e.owner, "", "ACLs of %s are no longer declared, and stay in force, even with --prune: %s. To remove them, %s", e.principal, listACLs(e.grants), how)
	}
}

func (r *review) onOwnTopic(owner *state.Owner) func(state.ACL) bool {
	return func(acl state.ACL) bool { return acl.Resource == state.TopicPattern(r.topicOf[owner.ResourceID]) }
}

// listACLs reads like "Read, Describe on topic orders; Read on group billing".
func listACLs(acls []state.ACL) string {
	var parts []string
	for i, acl := range acls {
		text := string(acl.Operation)
		if i > 0 && sameButOperation(acls[i-1], acl) {
			text, parts = parts[len(parts)-1]+", "+text, parts[:len(parts)-1]
		} else if acl.Permission == api.Deny {
			text = "Deny " + text
		}
		if i == len(acls)-1 || !sameButOperation(acls[i+1], acl) {
			text += " on " + acl.Resource.String()
			if acl.Host != state.AnyHost {
				text += " from " + acl.Host
			}
		}
		parts = append(parts, text)
	}
	return list(parts)
}

func sameButOperation(a, b state.ACL) bool {
	a.Operation = b.Operation
	return a == b
}

func list(parts []string) string { return wording.First(5, parts, "; ") }

func (r *review) bindings() {
	scopes := activeScopes(r.after.Bindings, state.Binding.Scope)
	gone := slices.DeleteFunc(dropped(r.before.Bindings, slices.Concat(r.after.Bindings, r.after.Undo.Bindings), same), func(c state.Claim[state.Binding]) bool {
		b := c.Want
		return scopes.Has(b.Scope()) && c.Owner.Reaches(b.PrefixableName()) || c.Owner.Kind == kafkaapi.KindApplication && r.covered(c.Owner, b.Principal, b.PrefixableName())
	})
	for _, e := range entries(gone, func(b state.Binding) string { return b.Principal }) {
		parts := make([]string, len(e.grants))
		for i, b := range e.grants {
			parts[i] = b.String()
		}
		how := "declare them in a KafkaRoleBinding with ensure: Absent, and apply with --allow-delete"
		if r.now[e.owner.ResourceID] == nil && e.owner.Kind != api.KindTopic {
			how = r.toRemove(e.owner)
		}
		r.warn(e.owner, "", "role bindings are no longer declared, and stay in force, even with --prune: %s. To remove them, %s", list(parts), how)
	}
}
