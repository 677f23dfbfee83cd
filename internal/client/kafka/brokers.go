package kafka

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/domain/topicconfig"
)

// allBrokers is the broker resource that holds the cluster-wide defaults.
const allBrokers = ""

// BrokerKey is what a cluster says of one broker config.
type BrokerKey struct {
	// Set says that it has a cluster-wide default, and Value gives that unless it is Sensitive.
	Set   bool
	Value string
	// Fallback is what the brokers use without that default. It is topicconfig.Unread where they differ or do not tell.
	Fallback string
	Type     topicconfig.Type
	// Listed is set where the brokers know the key. They store any other too, and ignore it.
	Listed, ReadOnly, Sensitive bool
	// Required is set where Kafka has made the default itself if nobody else had, and refuses to remove it.
	Required bool
	// Forgotten is set where a broker would take Kafka's seven days in place of Fallback, on any change of a default of topics.
	Forgotten bool
	// Overriding are the brokers that have a dynamic value of their own, which comes before the default.
	Overriding []int32
}

type brokerEntries = map[string]kmsg.DescribeConfigsResponseResourceConfig

// BrokerConfigs reads the cluster-wide defaults, and from each live broker what lies above and below them.
func (r *Reader) BrokerConfigs(ctx context.Context) (map[string]BrokerKey, error) {
	var (
		wg                       sync.WaitGroup
		defaults                 brokerEntries
		eligibleLeaders          bool
		defaultsErr, featuresErr error
	)
	defer wg.Wait()
	wg.Go(func() { defaults, defaultsErr = r.describeBroker(ctx, r.atHome(), allBrokers) })
	wg.Go(func() { eligibleLeaders, featuresErr = r.hasEligibleLeaders(ctx) })
	ids, err := r.liveBrokers(ctx)
	if err != nil {
		return nil, err
	}
	brokers, forgotten := make([]brokerEntries, len(ids)), make([][]string, len(ids))
	err = onBrokers(ids, func(i int, id int32) (err error) {
		brokers[i], err = r.describeBroker(ctx, r.atBroker(id), strconv.Itoa(int(id)))
		if err == nil {
			forgotten[i], err = r.forgottenBy(ctx, id, brokers[i])
		}
		return err
	})
	wg.Wait()
	if err := cmp.Or(defaultsErr, featuresErr, err); err != nil {
		return nil, err
	}
	keys := mergeBrokerConfigs(defaults, ids, brokers)
	for _, name := range slices.Concat(forgotten...) {
		key := keys[name]
		key.Forgotten = true
		keys[name] = key
	}
	if minimum := keys[topicconfig.MinInsyncReplicas]; minimum.Set {
		minimum.Required = eligibleLeaders
		keys[topicconfig.MinInsyncReplicas] = minimum
	}
	return keys, nil
}

func (r *Reader) describeBroker(ctx context.Context, at kmsg.Requestor, name string) (brokerEntries, error) {
	req := kmsg.NewPtrDescribeConfigsRequest()
	req.IncludeSynonyms = true
	req.Resources = []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeBroker, ResourceName: name}}
	resp, err := req.RequestWith(ctx, at)
	if err != nil || len(resp.Resources) != 1 {
		return nil, cmp.Or(err, errNoAnswer)
	}
	answer, entries := resp.Resources[0], brokerEntries{}
	for _, c := range answer.Configs {
		entries[c.Name] = c
	}
	return entries, r.refusal(answer.ErrorCode, answer.ErrorMessage, onCluster("DescribeConfigs"))
}

func mergeBrokerConfigs(defaults brokerEntries, ids []int32, brokers []brokerEntries) map[string]BrokerKey {
	keys := map[string]BrokerKey{}
	for i, entries := range brokers {
		for name, c := range entries {
			key, seen := keys[name]
			if fallback, _ := fallbackOf(name, entries); !seen {
				key.Fallback = fallback
			} else if key.Fallback != fallback {
				key.Fallback = topicconfig.Unread
			}
			key.Type = cmp.Or(key.Type, topicconfig.Type(c.ConfigType))
			// A key that Kafka does not know shows as read-only and sensitive, and without a type.
			key.Listed = key.Listed || key.Type != topicconfig.Unknown || !c.IsSensitive
			key.ReadOnly, key.Sensitive = key.ReadOnly || c.ReadOnly, key.Sensitive || c.IsSensitive
			if c.Source == kmsg.ConfigSourceDynamicBrokerConfig {
				key.Overriding = append(key.Overriding, ids[i])
			}
			keys[name] = key
		}
	}
	for name, c := range defaults {
		// Some services answer with every config, not only with those that are set.
		if c.Source != kmsg.ConfigSourceDynamicDefaultBrokerConfig {
			continue
		}
		key, seen := keys[name]
		if !seen {
			key.Fallback = topicconfig.Unread
		}
		key.Set, key.Value, key.Sensitive = true, entryOf(c).Value, key.Sensitive || c.IsSensitive
		keys[name] = key
	}
	return keys
}

// fallbackOf returns what one broker's file, or else Kafka, gives a key, and through which setting: that may have another unit.
func fallbackOf(key string, entries brokerEntries) (value, setting string) {
	static := func(source kmsg.ConfigSource) bool {
		return source == kmsg.ConfigSourceStaticBrokerConfig || source == kmsg.ConfigSourceDefaultConfig
	}
	for _, name := range append([]string{key}, brokerKeys[topicconfig.Twin(key)]...) {
		c := entries[name]
		// Beside a dynamic value in milliseconds, Kafka shows 168 hours whatever the file says. Only the synonyms tell.
		for _, synonym := range c.ConfigSynonyms {
			if synonym.Name == name && static(synonym.Source) && synonym.Value != nil {
				return *inMillis(name, *synonym.Value), name
			}
		}
		if name == key && static(c.Source) && c.Value != nil {
			return *c.Value, name
		}
	}
	return topicconfig.Unread, ""
}

// forgottenBy returns the keys that a broker has from its file in hours or minutes, and that its logs lose when any of
// their defaults changes. It goes on showing the file's values. That is KAFKA-17584, which every Kafka from 3.9 has mended.
func (r *Reader) forgottenBy(ctx context.Context, id int32, entries brokerEntries) (keys []string, err error) {
	const (
		sevenDays       = "604800000"
		listOffsetsOf39 = 9
	)
	for _, key := range []string{"log.retention.ms", "log.roll.ms"} {
		value, setting := fallbackOf(key, entries)
		if setting != key && setting != "" && value != sevenDays && entries[key].Source != kmsg.ConfigSourceDynamicBrokerConfig {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, nil
	}
	resp, err := apiVersions(ctx, r.atBroker(id))
	if err != nil || slices.ContainsFunc(resp.ApiKeys, func(k kmsg.ApiVersionsResponseApiKey) bool {
		return k.ApiKey == int16(kmsg.ListOffsets) && k.MaxVersion >= listOffsetsOf39
	}) {
		return nil, err
	}
	return keys, nil
}

// hasEligibleLeaders reports whether the feature is on that needs a cluster-wide min.insync.replicas.
func (r *Reader) hasEligibleLeaders(ctx context.Context) (bool, error) {
	resp, err := apiVersions(ctx, r.atHome())
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(resp.FinalizedFeatures, func(f kmsg.ApiVersionsResponseFinalizedFeature) bool {
		return f.Name == "eligible.leader.replicas.version" && f.MaxVersionLevel > 0
	}), nil
}

// readHeirs reads the same keys of every topic, and finds out whether sluice may see them all.
func (r *Reader) readHeirs(ctx context.Context, keys []string) state.Heirs {
	listed, err := r.Topics(ctx)
	if err != nil {
		return state.Heirs{Err: err}
	}
	names := slices.Sorted(maps.Keys(listed))
	configs := r.Settings(ctx, names, keys)
	heirs := state.Heirs{Topics: make(map[string]state.Topic, len(names)), Err: r.checkAllListed(ctx, listed)}
	for _, name := range names {
		switch config := configs.Get(name); {
		case listed[name].Err != nil || config.Err != nil:
			heirs.Err = cmp.Or(heirs.Err, listed[name].Err, config.Err)
		case config.Presence == state.Present:
			topic := listed[name].Value
			topic.Config = config.Value
			heirs.Topics[name] = topic
		}
	}
	heirs.Complete = heirs.Err == nil
	return heirs
}

// AlterBrokerDefaults sets and removes cluster-wide defaults. The edits have no topic, and succeed or fail together.
func (c *Client) AlterBrokerDefaults(ctx context.Context, edits []state.ConfigEdit) []error {
	return inGroups(ctx, edits, func(state.ConfigEdit) string { return allBrokers }, write[[]state.ConfigEdit]{
		send: func(ctx context.Context, batch [][]state.ConfigEdit) ([]error, error) {
			resource := configResource(batch[0])
			resource.ResourceType, resource.ResourceName = kmsg.ConfigResourceTypeBroker, allBrokers
			req := kmsg.NewPtrIncrementalAlterConfigsRequest()
			req.Resources = append(req.Resources, resource)
			resp, err := req.RequestWith(ctx, c.atHome())
			if err != nil || len(resp.Resources) != 1 {
				return nil, cmp.Or(err, errNoAnswer)
			}
			return []error{c.refusal(resp.Resources[0].ErrorCode, resp.Resources[0].ErrorMessage, onCluster("AlterConfigs"))}, nil
		},
	})
}
