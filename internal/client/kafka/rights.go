package kafka

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/domain/state"
)

// Rights says which operations the principal may do on one resource. Of one that is not
// in the map the broker said nothing, as it does of most to whoever lacks Describe.
type Rights map[api.Operation]bool

// Unauthorized reports whether Kafka refused a request for want of a right.
func Unauthorized(err error) bool {
	return errors.Is(err, kerr.TopicAuthorizationFailed) || errors.Is(err, kerr.ClusterAuthorizationFailed)
}

// Refused reports whether a broker has answered, and would give the same refusal again.
func Refused(err error) bool {
	code, answered := errors.AsType[*kerr.Error](err)
	return answered && !code.Retriable
}

// notGiven is the set of authorized operations of a broker that does not tell them.
const notGiven = math.MinInt32

// rightsOf reads a set of authorized operations.
func rightsOf(bits int32) Rights {
	rights := Rights{}
	if bits != notGiven {
		for operation, bit := range operations.wire {
			rights[operation] = bits&(1<<bit) != 0
		}
	}
	return rights
}

// learn notes what the outcome of a read says of the right that it takes.
func (rights Rights) learn(operation api.Operation, err error) {
	if err == nil || Unauthorized(err) {
		rights[operation] = err == nil
	}
}

var errRightsUntold = errors.New("the brokers do not tell sluice's rights on the cluster, so their list of groups may have gaps")

// metadataWithRights keeps a request to the versions that tell the rights on the cluster.
type metadataWithRights struct{ *kmsg.MetadataRequest }

func (metadataWithRights) MaxVersion() int16 { return clusterRightsUntil }

// clusterOperations returns the set of operations that the principal may do on the cluster.
// Without Describe it is empty, whatever else is allowed.
func (r *Reader) clusterOperations(ctx context.Context) (int32, error) {
	describe := kmsg.NewPtrDescribeClusterRequest()
	describe.IncludeClusterAuthorizedOperations = true
	var operations int32
	switch resp, err := describe.RequestWith(ctx, r.atHome()); {
	case errors.Is(err, ErrNotOffered):
		req := kmsg.NewPtrMetadataRequest()
		req.Topics, req.IncludeClusterAuthorizedOperations = []kmsg.MetadataRequestTopic{}, true
		metadata, err := r.atHome().Request(ctx, metadataWithRights{req})
		if err != nil {
			return 0, err
		}
		operations = metadata.(*kmsg.MetadataResponse).AuthorizedOperations
	case err != nil:
		return 0, err
	case resp.ErrorCode != 0:
		return 0, r.refusal(resp.ErrorCode, resp.ErrorMessage, onCluster("Describe"))
	default:
		operations = resp.ClusterAuthorizedOperations
	}
	if operations == notGiven {
		return 0, errRightsUntold
	}
	return operations, nil
}

// ClusterRights asks what the principal may do on the cluster.
func (r *Reader) ClusterRights(ctx context.Context) Rights {
	rights := Rights{}
	if operations, err := r.clusterOperations(ctx); err == nil {
		rights = rightsOf(operations)
		if rights[api.OpDescribe] {
			return rights
		}
		if operations == 0 {
			rights = Rights{api.OpDescribe: false}
		}
	}
	_, _, err := r.Quotas(ctx)
	rights.learn(api.OpDescribeConfigs, err)
	return rights
}

// TopicRights asks what the principal may do on each topic, whether or not it exists.
func (r *Reader) TopicRights(ctx context.Context, names []string) state.Readings[string, Rights] {
	readings := readChunks(ctx, names, topicsPerRead, r.readTopicRights)
	undescribed := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, told := readings[name].Value[api.OpDescribeConfigs]
		return told || readings[name].Presence != state.Present
	})
	for name, configs := range r.Overrides(ctx, undescribed) {
		readings[name].Value.learn(api.OpDescribeConfigs, configs.Err)
	}
	return readings
}

func (r *Reader) readTopicRights(ctx context.Context, names []string) (state.Readings[string, Rights], error) {
	req := kmsg.NewPtrMetadataRequest()
	req.IncludeTopicAuthorizedOperations = true
	for i := range names {
		req.Topics = append(req.Topics, kmsg.MetadataRequestTopic{Topic: &names[i]})
	}
	resp, err := req.RequestWith(ctx, r.atHome())
	if err != nil {
		return nil, err
	}
	readings := make(state.Readings[string, Rights], len(names))
	for _, t := range resp.Topics {
		if t.Topic == nil {
			continue
		}
		rights := Rights{api.OpDescribe: false}
		if t.ErrorCode != kerr.TopicAuthorizationFailed.Code {
			rights = rightsOf(t.AuthorizedOperations)
			rights[api.OpDescribe] = true
		}
		readings[*t.Topic] = state.Found(rights)
	}
	return readings, nil
}

// Who names the principal in a message, even where it is not known.
func (r *Reader) Who() string { return r.principal() }
