package validate

import (
	"cmp"
	"maps"
	"math"
	"net/netip"
	"slices"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

func (c *checker) quota(q *api.KafkaQuota) {
	e := q.Spec.Entity
	user := c.entityPart("user", e.User, e.UserDefault)
	client := c.entityPart("clientId", e.ClientID, e.ClientIDDefault)
	ip := c.entityPart("ip", e.IP, e.IPDefault)
	switch {
	case !user && !client && !ip:
		c.errorf("spec.entity", "names nobody; set user, userDefault, clientId, clientIdDefault, ip or ipDefault")
	case ip && (user || client):
		c.errorf("spec.entity", "an IP entity stands alone; move the user or client ID to a KafkaQuota of its own")
	}
	if name, typed := strings.CutPrefix(e.User, "User:"); e.User != "" && (!typed || name == "") {
		c.errorf("spec.entity.user", "%.200q is not User:name; write %.205q", e.User, "User:"+cmp.Or(name, "name"))
	} else if name == wildcard {
		c.warnf("spec.entity.user", "* is no wildcard in a quota; for all users write userDefault: true")
	}
	if e.ClientID == wildcard {
		c.warnf("spec.entity.clientId", "* is no wildcard in a quota; for all client IDs write clientIdDefault: true")
	}
	if _, err := netip.ParseAddr(e.IP); err != nil && strings.ContainsAny(e.IP, "/* ") {
		c.errorf("spec.entity.ip", "%.60q is not one address; write one such as 192.0.2.7, or ipDefault: true", e.IP)
	} else if err != nil && e.IP != "" {
		c.warnf("spec.entity.ip", "%.60q is not an IP address; Kafka takes it only if it resolves as a host name", e.IP)
	}
	if limits := q.Spec.Limits.Values(); len(limits) > 0 || q.Spec.Ensure != api.Absent {
		c.limits(limits, ip, user || client)
	}
}

// entityPart reports whether one dimension of an entity is set.
func (c *checker) entityPart(field, name string, isDefault bool) bool {
	if c.plain("spec.entity."+field, name) && name != "" && isDefault {
		c.errorf("spec.entity."+field+"Default", "cannot stand beside %s; remove one of them", field)
	}
	if name == "<default>" || name == "User:<default>" {
		c.warnf("spec.entity."+field, "<default> is only how Kafka's tools print the default; write %sDefault: true", field)
	}
	c.trimmed("spec.entity."+field, strings.TrimPrefix(name, "User:"))
	return name != "" || isDefault
}

// trimmed warns of a name that no client would give.
func (c *checker) trimmed(field, name string) {
	if name != strings.Trim(name, " ") {
		c.warnf(field, "Kafka would take the spaces around %.60q as part of the name; remove them", name)
	}
}

func (c *checker) limits(limits map[api.Limit]float64, ip, client bool) {
	if len(limits) == 0 {
		c.errorf("spec.limits", "is empty; set at least one limit, such as producerByteRate")
	}
	for _, limit := range slices.Sorted(maps.Keys(limits)) {
		field, value := "spec.limits."+string(limit), limits[limit]
		switch {
		case !(value > 0) || math.IsInf(value, 0):
			c.errorf(field, "is %v; write a number above 0, or leave it out for no limit", value)
		case ip && !client && limit != api.ConnectionCreationRate:
			c.errorf(field, "does not apply to an IP entity, which takes only %s", api.ConnectionCreationRate)
		case client && !ip && limit == api.ConnectionCreationRate:
			c.errorf(field, "applies only to an IP entity; remove it, or set spec.entity.ip")
		}
	}
}
