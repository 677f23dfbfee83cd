package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/bench/estate"
	"github.com/sluice-gitops/sluice/test/harness"
)

// checkEstate fails unless the broker holds exactly e. It does not wait: a side
// that exits before its writes show has not done the work.
func checkEstate(ctx context.Context, kafka *harness.Kafka, e estate.Estate) error {
	admin := kadm.NewClient(kafka.Client())
	return errors.Join(checkACLs(ctx, admin, e), checkTopics(ctx, admin, e))
}

func checkTopics(ctx context.Context, admin *kadm.Client, e estate.Estate) error {
	topics, err := admin.ListTopics(ctx)
	if err != nil {
		return err
	}
	if len(topics) != e.Size {
		return fmt.Errorf("the broker has %d topics, want %d", len(topics), e.Size)
	}
	for _, t := range e.Topics() {
		if n := len(topics[t.Name].Partitions); n != 1 {
			return fmt.Errorf("%s has %d partitions, want 1", t.Name, n)
		}
	}

	described, err := admin.DescribeTopicConfigs(ctx, topics.Names()...)
	if err != nil {
		return err
	}
	want := e.Configs()
	for _, topic := range described {
		overrides := map[string]string{}
		for _, config := range topic.Configs {
			if config.Source == kmsg.ConfigSourceDynamicTopicConfig {
				overrides[config.Key] = config.MaybeValue()
			}
		}
		if !maps.Equal(overrides, want) {
			return fmt.Errorf("%s has the configs %v, want %v", topic.Name, overrides, want)
		}
	}
	return nil
}

func checkACLs(ctx context.Context, admin *kadm.Client, e estate.Estate) error {
	everything := kadm.NewACLs().AnyResource().ResourcePatternType(kadm.ACLPatternAny).
		Allow().AllowHosts().Deny().DenyHosts().Operations(kadm.OpAny)
	results, err := admin.DescribeACLs(ctx, everything)
	if err != nil {
		return err
	}
	missing := map[kadm.DescribedACL]bool{}
	for _, acl := range e.ACLs() {
		missing[kadm.DescribedACL{
			Principal: acl.Principal, Host: "*", Type: acl.Type, Name: acl.Name,
			Pattern: kadm.ACLPatternLiteral, Operation: acl.Operation, Permission: kmsg.ACLPermissionTypeAllow,
		}] = true
	}
	for _, result := range results {
		if result.Err != nil {
			return result.Err
		}
		for _, acl := range result.Described {
			if !missing[acl] {
				return fmt.Errorf("the broker has an undeclared ACL: %+v", acl)
			}
			delete(missing, acl)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the broker lacks %d ACLs", len(missing))
	}
	return nil
}

// catchUp waits until the broker has acted on every write so far. It shows a write first, and then works on
// the logs before it shows the next. The first of two markers may be shown together with earlier writes.
func catchUp(ctx context.Context, kafka *harness.Kafka) error {
	admin := kadm.NewClient(kafka.Client())
	marker := []kadm.ClientQuotaEntityComponent{{Type: "client-id", Name: new("marker")}}
	for _, wanted := range []int{1, 0} {
		op := kadm.AlterClientQuotaOp{Key: "producer_byte_rate", Value: 1, Remove: wanted == 0}
		results, err := admin.AlterClientQuotas(ctx, []kadm.AlterClientQuotaEntry{{Entity: marker, Ops: []kadm.AlterClientQuotaOp{op}}})
		if err != nil {
			return err
		}
		if err := results[0].Err; err != nil {
			return err
		}
		for shown := -1; shown != wanted; time.Sleep(10 * time.Millisecond) {
			quotas, err := admin.DescribeClientQuotas(ctx, false, nil)
			if err != nil {
				return err
			}
			shown = len(quotas)
		}
	}
	return nil
}
