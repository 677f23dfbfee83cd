package state

import (
	"cmp"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

// Binding is one of Confluent's roles, given to a principal on one pattern or on a whole cluster.
type Binding struct {
	Principal string        `json:"principal"`
	Role      string        `json:"role"`
	ScopeType api.ScopeType `json:"scope"`
	// Resource is zero for a cluster role. Otherwise its pattern type is set.
	Resource api.RoleResource `json:"resource,omitzero"`
}

// String reads like "DeveloperRead for User:app on Topic orders in kafka".
func (b Binding) String() string {
	s := b.Role + " for " + b.Principal
	if b.Resource != (api.RoleResource{}) {
		s += " on " + string(b.Resource.Type) + " " + b.Resource.Name
	}
	if b.Resource.PatternType == api.Prefixed {
		s += " (prefixed)"
	}
	return s + " in " + string(b.ScopeType)
}

// Compare orders bindings as a reader would look for them.
func (b Binding) Compare(other Binding) int {
	return cmp.Or(
		cmp.Compare(b.Principal, other.Principal),
		cmp.Compare(b.ScopeType, other.ScopeType),
		cmp.Compare(b.Role, other.Role),
		cmp.Compare(b.Resource.Type, other.Resource.Type),
		cmp.Compare(b.Resource.Name, other.Resource.Name),
		cmp.Compare(b.Resource.PatternType, other.Resource.PatternType),
	)
}

// Scope returns the part of the managed scope that declaring b brings in.
func (b Binding) Scope() BindingScope { return BindingScope{b.Principal, b.Role, b.ScopeType} }

// BindingScope is every binding of one principal and role in one cluster, on any resource.
type BindingScope struct {
	Principal string
	Role      string
	ScopeType api.ScopeType
}

func (s BindingScope) String() string {
	return s.Role + " bindings of " + s.Principal + " in " + string(s.ScopeType)
}
