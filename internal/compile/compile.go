// Package compile turns resources into claims, with every default filled in.
package compile

import (
	"cmp"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/state"
)

// Compiler gathers the claims on one Kafka cluster.
type Compiler struct {
	Cluster api.ClusterSpec
	Claims  state.Claims
}

// NewOwner returns r as an active owner that consents to nothing.
func NewOwner(r api.Resource) *state.Owner {
	return &state.Owner{ResourceID: state.IDOf(r), Mode: r.Common().Mode(), Standing: state.Active}
}

// Add compiles one resource. It takes invalid ones too, whose claims can still protect.
func (c *Compiler) Add(r api.Resource, owner *state.Owner) {
	c.Claims.Owners = append(c.Claims.Owners, owner)
	switch r := r.(type) {
	case *api.KafkaTopic:
		c.topic(r, owner)
	case *api.KafkaAccessPolicy:
		c.accessPolicy(r, owner)
	}
}

func pattern(t api.ResourceType, name string, patternType api.PatternType) state.Pattern {
	return state.Pattern{Type: t, Name: name, PatternType: cmp.Or(patternType, api.Literal)}
}
