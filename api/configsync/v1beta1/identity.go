package v1beta1

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
)

const (
	defaultRootSync = "root-sync"
	defaultRepoSync = "repo-sync"
	rootScope       = ":root"
)

// Identity names a Sync. Every other name of it follows from this.
// +kubebuilder:object:generate=false
type Identity struct{ Kind, Namespace, Name string }

// Root reports whether the Sync is a RootSync.
func (i Identity) Root() bool { return i.Kind == KindRootSync }

func (i Identity) String() string { return i.Kind + " " + i.Namespace + "/" + i.Name }

// New returns an empty Sync of this kind and name.
func (i Identity) New() Sync {
	var s Sync = &RepoSync{}
	if i.Root() {
		s = &RootSync{}
	}
	s.SetNamespace(i.Namespace)
	s.SetName(i.Name)
	return s
}

// ServiceAccount returns the name of the account, in SystemNamespace, that the Sync acts as.
func (i Identity) ServiceAccount() string {
	switch {
	case i.Root() && i.Name == defaultRootSync:
		return "root-reconciler"
	case i.Root():
		return "root-reconciler-" + i.Name
	case i.Name == defaultRepoSync:
		return "ns-reconciler-" + i.Namespace
	}
	return fmt.Sprintf("ns-reconciler-%s-%s-%d", i.Namespace, i.Name, len(i.Name))
}

// Manager returns the value by which an object names the Sync that manages it.
func (i Identity) Manager() string {
	scope, unnamed := i.Namespace, defaultRepoSync
	if i.Root() {
		scope, unnamed = rootScope, defaultRootSync
	}
	if i.Name == unnamed {
		return scope
	}
	return scope + "_" + i.Name
}

// ParseManager is the reverse of Identity.Manager.
func ParseManager(manager string) Identity {
	scope, name, _ := strings.Cut(manager, "_")
	if scope == rootScope {
		return Identity{KindRootSync, SystemNamespace, cmp.Or(name, defaultRootSync)}
	}
	return Identity{KindRepoSync, scope, cmp.Or(name, defaultRepoSync)}
}

// InventoryID returns the ID of the Sync's ResourceGroup.
func (i Identity) InventoryID() string { return i.Namespace + "_" + i.Name }

// ApplySetID returns the ID that the Sync and its objects carry as a label.
func (i Identity) ApplySetID() string {
	sum := sha256.Sum256([]byte(strings.Join([]string{i.Name, i.Namespace, i.Kind, Group}, ".")))
	return "applyset-" + base64.RawURLEncoding.EncodeToString(sum[:]) + "-v1"
}
