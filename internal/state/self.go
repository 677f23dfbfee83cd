package state

import api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"

// Self is who sluice is to the cluster.
type Self struct {
	// Principal is "" where that is not known.
	Principal string
	// User and Mechanism name its credential, and are "" unless it signs in with SCRAM.
	// Brokers may map the user to a principal of another name.
	User      string
	Mechanism api.SCRAMMechanism
}

// Concerns reports whether ACLs in the scope may bear on what sluice itself may do.
func (s Self) Concerns(scope ACLScope) bool {
	t := scope.Resource.Type
	return s.Principal != "" && (scope.Principal == s.Principal || scope.Principal == AnyPrincipal || scope.Principal == "") &&
		(t == api.ResourceTopic || t == api.ResourceCluster || t == "")
}

// Scopes returns the scopes that hold all of sluice's own ACLs.
func (s Self) Scopes() []ACLScope {
	return []ACLScope{{Principal: s.Principal}, {Principal: AnyPrincipal}}
}
