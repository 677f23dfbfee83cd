package main

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/bench/estate"
)

// maxRecords is the most that Kafka's controller writes for one request.
const maxRecords = 10_000

func (f floor) createTopics(ctx context.Context) error {
	var configs []kmsg.CreateTopicsRequestTopicConfig
	for key, value := range f.estate.Configs() {
		configs = append(configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: &value})
	}
	recordsPerTopic := 2 + len(configs) // the topic and its partition
	for batch := range slices.Chunk(f.estate.Topics(), maxRecords/recordsPerTopic) {
		req := kmsg.NewPtrCreateTopicsRequest()
		for _, t := range batch {
			req.Topics = append(req.Topics,
				kmsg.CreateTopicsRequestTopic{Topic: t.Name, NumPartitions: 1, ReplicationFactor: 1, Configs: configs})
		}
		resp, err := req.RequestWith(ctx, f.broker)
		if err != nil {
			return err
		}
		if err := firstError(resp.Topics, func(t kmsg.CreateTopicsResponseTopic) int16 { return t.ErrorCode }); err != nil {
			return err
		}
	}
	return nil
}

func (f floor) createACLs(ctx context.Context) error {
	for batch := range slices.Chunk(f.estate.ACLs(), maxRecords) {
		req := kmsg.NewPtrCreateACLsRequest()
		for _, acl := range batch {
			req.Creations = append(req.Creations, kmsg.CreateACLsRequestCreation{
				ResourceType: acl.Type, ResourceName: acl.Name, ResourcePatternType: kmsg.ACLResourcePatternTypeLiteral,
				Principal: acl.Principal, Host: "*", Operation: acl.Operation, PermissionType: kmsg.ACLPermissionTypeAllow,
			})
		}
		resp, err := req.RequestWith(ctx, f.broker)
		if err != nil {
			return err
		}
		if err := firstError(resp.Results, func(r kmsg.CreateACLsResponseResult) int16 { return r.ErrorCode }); err != nil {
			return err
		}
	}
	return nil
}

func (f floor) setRetention(ctx context.Context) error {
	change := []kmsg.IncrementalAlterConfigsRequestResourceConfig{{
		Name: estate.RetentionKey, Op: kmsg.IncrementalAlterConfigOpSet, Value: kmsg.StringPtr(f.estate.Configs()[estate.RetentionKey]),
	}}
	for batch := range slices.Chunk(f.estate.Topics(), maxRecords) {
		req := kmsg.NewPtrIncrementalAlterConfigsRequest()
		for _, t := range batch {
			req.Resources = append(req.Resources, kmsg.IncrementalAlterConfigsRequestResource{
				ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: t.Name, Configs: change,
			})
		}
		resp, err := req.RequestWith(ctx, f.broker)
		if err != nil {
			return err
		}
		if err := firstError(resp.Resources, func(r kmsg.IncrementalAlterConfigsResponseResource) int16 { return r.ErrorCode }); err != nil {
			return err
		}
	}
	return nil
}

func firstError[Result any](results []Result, code func(Result) int16) error {
	for _, result := range results {
		if err := kerr.ErrorForCode(code(result)); err != nil {
			return err
		}
	}
	return nil
}
