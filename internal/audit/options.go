package audit

import (
	"path"
	"slices"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/importer"
	"github.com/sluice-gitops/sluice/internal/state"
)

// Options say what to audit.
type Options struct {
	// Include, when set, limits the audit to what matches. Exclude wins over it.
	Include, Exclude                       importer.Globs
	IncludeInternal, IncludeConnectingUser bool
	SkipACLs, SkipQuotas, SkipUsers        bool
}

// selects reports whether an object that goes by these names is audited.
func (o Options) selects(names ...string) bool {
	matches := func(glob string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			// In a name, a slash is a character like any other.
			ok, _ := path.Match(strings.ReplaceAll(glob, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
			return ok && name != ""
		})
	}
	return (len(o.Include) == 0 || slices.ContainsFunc(o.Include, matches)) && !slices.ContainsFunc(o.Exclude, matches)
}

func (o Options) selectsTopic(name string) bool {
	internal := strings.HasPrefix(name, "__") || strings.HasPrefix(name, "_confluent") || name == "_schemas"
	return o.selects(name) && (o.IncludeInternal || !internal)
}

// selectsACL goes by the resource's name, and by the principal's with or without its type.
func (o Options) selectsACL(acl state.ACL) bool {
	_, who, _ := strings.Cut(acl.Principal, ":")
	if on := acl.Resource; on.Type != api.ResourceCluster && !on.Wildcard() {
		return o.selects(acl.Principal, who, on.Name)
	}
	return o.selects(acl.Principal, who)
}
