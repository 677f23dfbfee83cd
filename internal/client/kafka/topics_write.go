package kafka

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/internal/domain/state"
)

// CreateTopics creates the topics with their configs.
func (c *Client) CreateTopics(ctx context.Context, topics []state.TopicSpec) []error {
	// Kafka looks for colliding names only across requests, so later lookalikes go in later ones.
	return inRounds(ctx, topics, func(t state.TopicSpec) string { return state.CollisionKey(t.Name) }, write[state.TopicSpec]{
		records: func(t state.TopicSpec) int { return 1 + int(t.Partitions) + len(t.Config) },
		send:    c.createTopics,
	})
}

func (c *Client) createTopics(ctx context.Context, topics []state.TopicSpec) ([]error, error) {
	req := kmsg.NewPtrCreateTopicsRequest()
	req.TimeoutMillis = c.timeoutMillis()
	for _, t := range topics {
		topic := kmsg.CreateTopicsRequestTopic{Topic: t.Name, NumPartitions: t.Partitions, ReplicationFactor: int16(cmp.Or(t.ReplicationFactor, -1))}
		for _, key := range slices.Sorted(maps.Keys(t.Config)) {
			topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: new(t.Config[key])})
		}
		req.Topics = append(req.Topics, topic)
	}
	resp, err := req.RequestWith(ctx, c.atController())
	if err != nil {
		return nil, err
	}
	answers := make(map[string]error, len(topics))
	for _, t := range resp.Topics {
		err := c.refusal(t.ErrorCode, t.ErrorMessage, onTopic("Create", t.Topic))
		if errors.Is(err, kerr.TopicAlreadyExists) {
			err = state.UncertainError{Err: err} // perhaps by our own retry
		}
		answers[t.Topic] = err
	}
	return inOrder(topics, func(t state.TopicSpec) string { return t.Name }, answers), nil
}

// AlterTopicConfigs sends only the edited keys. The edits of one topic succeed or fail together.
func (c *Client) AlterTopicConfigs(ctx context.Context, edits []state.ConfigEdit) []error {
	return inGroups(ctx, edits, func(e state.ConfigEdit) string { return e.Topic }, write[[]state.ConfigEdit]{
		records: func(group []state.ConfigEdit) int { return len(group) },
		send: func(ctx context.Context, batch [][]state.ConfigEdit) ([]error, error) {
			req := kmsg.NewPtrIncrementalAlterConfigsRequest()
			for _, group := range batch {
				req.Resources = append(req.Resources, configResource(group))
			}
			resp, err := req.RequestWith(ctx, c.atHome())
			if err != nil {
				return nil, err
			}
			answers := make(map[string]error, len(batch))
			for _, r := range resp.Resources {
				answers[r.ResourceName] = c.refusal(r.ErrorCode, r.ErrorMessage, onTopic("AlterConfigs", r.ResourceName))
			}
			return inOrder(batch, func(group []state.ConfigEdit) string { return group[0].Topic }, answers), nil
		},
	})
}

func configResource(edits []state.ConfigEdit) kmsg.IncrementalAlterConfigsRequestResource {
	resource := kmsg.IncrementalAlterConfigsRequestResource{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: edits[0].Topic}
	for _, e := range edits {
		config := kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: e.Key, Op: kmsg.IncrementalAlterConfigOpDelete}
		if !e.Unset {
			config.Op, config.Value = kmsg.IncrementalAlterConfigOpSet, new(e.Value)
		}
		resource.Configs = append(resource.Configs, config)
	}
	return resource
}

// AddPartitions grows each topic to its new total.
func (c *Client) AddPartitions(ctx context.Context, resizes []state.Resize) []error {
	return write[state.Resize]{
		records: func(r state.Resize) int { return int(r.To - r.From) },
		send: func(ctx context.Context, batch []state.Resize) ([]error, error) {
			req := kmsg.NewPtrCreatePartitionsRequest()
			req.TimeoutMillis = c.timeoutMillis()
			for _, r := range batch {
				req.Topics = append(req.Topics, kmsg.CreatePartitionsRequestTopic{Topic: r.Topic, Count: r.To})
			}
			resp, err := req.RequestWith(ctx, c.atController())
			if err != nil {
				return nil, err
			}
			answers := make(map[string]error, len(batch))
			for _, t := range resp.Topics {
				err := c.refusal(t.ErrorCode, t.ErrorMessage, onTopic("Alter", t.Topic))
				if errors.Is(err, kerr.InvalidPartitions) && strings.Contains(err.Error(), "already has") {
					err = state.UncertainError{Err: err} // perhaps by our own retry
				}
				answers[t.Topic] = err
			}
			return inOrder(batch, func(r state.Resize) string { return r.Topic }, answers), nil
		},
	}.run(ctx, resizes)
}

// DeleteTopics deletes by ID, so that a newer topic of the same name stays. One that is gone counts as deleted.
func (c *Client) DeleteTopics(ctx context.Context, topics []state.TopicRef) []error {
	return write[state.TopicRef]{send: func(ctx context.Context, batch []state.TopicRef) ([]error, error) {
		req := kmsg.NewPtrDeleteTopicsRequest()
		req.TimeoutMillis = c.timeoutMillis()
		names := make(map[state.TopicID]string, len(batch))
		for _, t := range batch {
			names[t.ID] = t.Name
			req.Topics = append(req.Topics, kmsg.DeleteTopicsRequestTopic{TopicID: t.ID})
		}
		resp, err := req.RequestWith(ctx, c.atController())
		if err != nil {
			return nil, err
		}
		answers := make(map[state.TopicID]error, len(batch))
		for _, t := range resp.Topics {
			if t.ErrorCode == kerr.UnknownTopicID.Code {
				t.ErrorCode = 0
			}
			err := c.refusal(t.ErrorCode, t.ErrorMessage, onTopic("Delete", names[t.TopicID]))
			// With ZooKeeper, that is the answer while the topic is going, as after a request whose reply was lost.
			if t.ErrorCode == kerr.UnknownTopicOrPartition.Code {
				err = state.UncertainError{Err: err}
			}
			answers[t.TopicID] = err
		}
		return inOrder(batch, func(t state.TopicRef) state.TopicID { return t.ID }, answers), nil
	}}.run(ctx, topics)
}
