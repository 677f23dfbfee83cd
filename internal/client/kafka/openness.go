package kafka

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/domain/state"
)

// Openness asks one broker whether resources without ACLs are open to everyone. Apache Kafka lists
// the setting only if it is set, and then without its value, be that true or false.
func (r *Reader) Openness(ctx context.Context) state.Openness {
	id, connected := r.homeID()
	if !connected {
		return state.MaybeOpen
	}
	req := kmsg.NewPtrDescribeConfigsRequest()
	req.Resources = []kmsg.DescribeConfigsRequestResource{{
		ResourceType: kmsg.ConfigResourceTypeBroker, ResourceName: strconv.Itoa(int(id)), ConfigNames: []string{state.AllowEveryone},
	}}
	if resp, err := req.RequestWith(ctx, r.atBroker(id)); err == nil && len(resp.Resources) == 1 && resp.Resources[0].ErrorCode == 0 {
		configs := resp.Resources[0].Configs
		i := slices.IndexFunc(configs, func(c kmsg.DescribeConfigsResponseResourceConfig) bool { return c.Name == state.AllowEveryone })
		if i < 0 {
			return state.Closed
		}
		switch strings.ToLower(strings.TrimSpace(entryOf(configs[i]).Value)) {
		case "false":
			return state.Closed
		case "true":
			return state.Open
		}
	}
	if r.refusedWithoutACL(ctx) {
		return state.Closed
	}
	return state.MaybeOpen
}

// homeID returns the broker that is connected already or, where a seed has another address than any broker, the first.
func (r *Reader) homeID() (int32, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.cluster.Brokers) == 0 {
		return 0, false
	}
	i := slices.IndexFunc(r.cluster.Brokers, func(b Broker) bool { return r.home != nil && b.Address == r.home.address })
	return r.cluster.Brokers[max(i, 0)].ID, true
}

// refusedWithoutACL asks about a made-up name. To be refused it where no ACL covers it proves the brokers closed.
// To be let in proves nothing, since sluice may be a super user.
func (r *Reader) refusedWithoutACL(ctx context.Context) bool {
	if sasl := r.config.SASL; sasl != nil && sasl.Name() == string(api.AuthAWSMSKIAM) {
		return false // IAM decides for sluice, and ACLs for others
	}
	var (
		wg                        sync.WaitGroup
		topic, group, transaction bool
	)
	wg.Go(func() {
		resp, err := r.readMetadata(ctx, []string{state.AnyTopic})
		topic = err == nil && len(resp.Topics) == 1 && resp.Topics[0].ErrorCode == kerr.TopicAuthorizationFailed.Code
	})
	wg.Go(func() {
		resp, err := (&kmsg.DescribeGroupsRequest{Groups: []string{state.AnyTopic}}).RequestWith(ctx, r.atHome())
		group = err == nil && len(resp.Groups) == 1 && resp.Groups[0].ErrorCode == kerr.GroupAuthorizationFailed.Code
	})
	wg.Go(func() {
		resp, err := (&kmsg.DescribeTransactionsRequest{TransactionalIDs: []string{state.AnyTopic}}).RequestWith(ctx, r.atHome())
		transaction = err == nil && len(resp.TransactionStates) == 1 && resp.TransactionStates[0].ErrorCode == kerr.TransactionalIDAuthorizationFailed.Code
	})
	req := kmsg.NewPtrDescribeACLsRequest()
	req.Operation, req.PermissionType = kmsg.ACLOperationAny, kmsg.ACLPermissionTypeAny
	req.ResourceType, req.ResourceName, req.ResourcePatternType = kmsg.ACLResourceTypeAny, new(state.AnyTopic), kmsg.ACLResourcePatternTypeMatch
	covering, err := req.RequestWith(ctx, r.atHome())
	wg.Wait()
	if err != nil || covering.ErrorCode != 0 {
		return false
	}
	bare := func(t kmsg.ACLResourceType) bool {
		return !slices.ContainsFunc(covering.Resources, func(on kmsg.DescribeACLsResponseResource) bool { return on.ResourceType == t })
	}
	return topic && bare(kmsg.ACLResourceTypeTopic) || group && bare(kmsg.ACLResourceTypeGroup) || transaction && bare(kmsg.ACLResourceTypeTransactionalId)
}
