package state

import (
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

// Entity is whom a quota applies to, as manifests write it.
type Entity api.QuotaEntity

// String reads like "user User:app, default client ID".
func (e Entity) String() string {
	var parts []string
	add := func(what, name string, isDefault bool) {
		if isDefault {
			parts = append(parts, "default "+what)
		} else if name != "" {
			parts = append(parts, what+" "+name)
		}
	}
	add("user", e.User, e.UserDefault)
	add("client ID", e.ClientID, e.ClientIDDefault)
	add("IP", e.IP, e.IPDefault)
	return strings.Join(parts, ", ")
}

// Limits are an entity's limits. One that manifests have no field for goes by Kafka's key.
type Limits map[api.Limit]float64

// Quota is an entity with all its limits.
type Quota struct {
	Entity Entity
	Limits Limits
}

// QuotaEdit sets and removes limits of one entity.
type QuotaEdit struct {
	Entity Entity
	Set    Limits
	Remove []api.Limit
}
