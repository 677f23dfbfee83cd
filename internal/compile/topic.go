package compile

import (
	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/state"
	"github.com/sluice-gitops/sluice/internal/topicconfig"
)

func (c *Compiler) topic(t *api.KafkaTopic, owner *state.Owner) {
	want := state.TopicSpec{
		Name:              t.TopicName(),
		Partitions:        t.Spec.Partitions,
		ReplicationFactor: c.replicationFactor(t.Spec),
		Config:            make(map[string]string, len(t.Spec.Config)),
		Unset:             t.Spec.UnsetConfig,
	}
	for key, written := range t.Spec.Config {
		value, err := topicconfig.Normalize(key, string(written))
		if err != nil {
			value = string(written) // validation has reported it, and the claim only protects
		}
		want.Config[key] = value
	}
	if t.Spec.Drift != nil {
		want.Ignore = t.Spec.Drift.IgnoreFields
	}
	field := "metadata.name"
	if t.Spec.TopicName != "" {
		field = "spec.topicName"
	}
	c.Claims.Topics = append(c.Claims.Topics, state.Claim[state.TopicSpec]{Owner: owner, Want: want, Field: field})
	if t.Spec.Access != nil {
		c.topicACLs(want.Name, t.Spec.Access, owner)
	}
}

func (c *Compiler) replicationFactor(spec api.TopicSpec) int32 {
	if spec.ReplicationFactor != nil {
		return *spec.ReplicationFactor
	}
	_, placed := spec.Config[api.PlacementConstraints]
	if defaults := c.Cluster.Defaults; !placed && defaults != nil && defaults.ReplicationFactor != nil {
		return *defaults.ReplicationFactor
	}
	return 0
}
