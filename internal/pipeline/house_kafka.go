package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/core/plan"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/domain/topicconfig"
	"github.com/sluice-gitops/sluice/internal/pipeline/rules"
)

// judgeInKafka asks the rules on topics again, with what Kafka has in place of what the manifests leave alone. Otherwise
// ignoring a field, dropping a config key or retiring a manifest would hide from a rule what is still there.
func (p Planner) judgeInKafka(ctx context.Context, planned *plan.Plan, claims *state.Claims, live *state.Snapshot) map[*state.Owner]plan.Ruling {
	house := p.House.Denying(api.KindTopic)
	if len(house) == 0 {
		return nil
	}
	raises, keys := raisesOf(planned), house.ConfigKeys()
	var judged []state.Claim[state.TopicSpec]
	q, growing := state.NewQuery(), state.Set[*state.Owner]{}
	for _, c := range claims.Topics {
		raise, changes := raises[c.Owner]
		if !changes || c.Owner.Declared == nil {
			continue
		}
		judged = append(judged, c)
		if raise != (rules.Totals{}) && house.CountsFor(c.Owner.Declared()) {
			growing.Add(c.Owner)
		}
		if len(keys) > 0 && live.Topics.Get(c.Want.Name).Presence == state.Present {
			q.Topics[c.Want.Name] = state.TopicQuery{Keys: keys}
		}
	}
	more := &state.Snapshot{}
	if len(growing) > 0 {
		q.AllTopics = toCount(claims, growing)
	}
	if q.AllTopics != nil || !q.Empty() {
		more = p.Observer.Observe(ctx, q)
	}

	budgets := budgetsInKafka(claims, judged, more.AllTopics)
	for _, c := range judged {
		budgets.of(c.Owner.Namespace).wants(raises[c.Owner])
	}
	rulings := map[*state.Owner]plan.Ruling{}
	for _, c := range judged {
		reading, raise := live.Topics.Get(c.Want.Name), raises[c.Owner]
		if _, asked := q.Topics[c.Want.Name]; asked {
			reading = more.Topics.Get(c.Want.Name)
		}
		if reading.Presence == state.Unknown {
			rulings[c.Owner] = plan.Ruling{Skips: fmt.Sprintf("house rules need topic %s, which cannot be read: %v", c.Want.Name, reading.Err)}
			continue
		}
		why := cmp.Or(more.AllTopics.Err, budgets.of(c.Owner.Namespace).uncounted)
		if growing.Has(c.Owner) && (more.AllTopics.Presence != state.Present || why != nil) {
			rulings[c.Owner] = plan.Ruling{Skips: fmt.Sprintf("a house rule needs the totals of namespace %s, which cannot be counted: %v", c.Owner.Namespace, why)}
			continue
		}
		topic := c.Owner.Declared().(*api.KafkaTopic)
		var kept []string
		if reading.Presence == state.Present {
			kept = takeFromKafka(topic, reading.Value, keys)
		}
		if why := breachInKafka(house, topic, kept, budgets.of(c.Owner.Namespace), raise); why != "" {
			rulings[c.Owner] = plan.Ruling{Rejects: why}
		}
	}
	return rulings
}

// raisesOf has an entry for each owner that may add or change something, with what that adds to its namespace.
func raisesOf(planned *plan.Plan) map[*state.Owner]rules.Totals {
	raises := map[*state.Owner]rules.Totals{}
	for _, step := range planned.Steps {
		if step.Removes() || step.Verdict != plan.Run && step.Verdict != plan.Blocked {
			continue
		}
		var raise rules.Totals
		switch c := step.Change.(type) {
		case plan.CreateTopic:
			raise = sizeOf(c.Topic.Partitions)
		case plan.IncreasePartitions:
			raise.Partitions = int64(c.To - c.From)
		}
		for _, owner := range step.Owners {
			raises[owner] = raises[owner].Plus(raise)
		}
	}
	return raises
}

// toCount returns the names and prefixes of the owners' namespaces.
func toCount(claims *state.Claims, owners state.Set[*state.Owner]) *state.Suspects {
	s, namespaces := &state.Suspects{Unlisted: state.Set[string]{}, Prefixes: state.Set[string]{}}, state.Set[string]{}
	for owner := range owners {
		namespaces.Add(owner.Namespace)
		for _, prefix := range owner.Prefixes {
			s.Prefixes.Add(prefix)
		}
	}
	for _, c := range claims.Topics {
		if namespaces.Has(c.Owner.Namespace) {
			s.Unlisted.Add(c.Want.Name)
		}
	}
	return s
}

// budgetsInKafka counts for each namespace the topics that exist: those that it declares, in whatever state,
// and those under its prefixes that nobody declares. Where they have not been listed, the declared sizes stand in.
func budgetsInKafka(claims *state.Claims, judged []state.Claim[state.TopicSpec], all state.Reading[state.Readings[string, state.Topic]]) budgets {
	budgets, declared, counted := budgets{}, state.Set[string]{}, state.Set[[2]string]{}
	for _, c := range claims.Topics {
		declared.Add(c.Want.Name)
		key, partitions := [2]string{c.Owner.Namespace, c.Want.Name}, c.Want.AsCreated().Partitions
		topic, listed := all.Value[c.Want.Name]
		b := budgets.of(c.Owner.Namespace)
		b.uncounted = cmp.Or(b.uncounted, topic.Err)
		if topic.Presence == state.Present {
			partitions = topic.Value.Partitions
		}
		if (listed || all.Presence != state.Present) && !counted.Has(key) {
			counted.Add(key)
			b.has(sizeOf(partitions))
		}
	}
	tenants := map[string]*state.Owner{}
	for _, c := range judged {
		if c.Owner.Prefixes != nil {
			tenants[c.Owner.Namespace] = c.Owner
		}
	}
	names := slices.Sorted(maps.Keys(all.Value))
	for namespace, tenant := range tenants {
		for _, name := range names {
			if tenant.Reaches(name) && !declared.Has(name) {
				b, topic := budgets.of(namespace), all.Value[name]
				b.has(sizeOf(topic.Value.Partitions))
				b.uncounted = cmp.Or(b.uncounted, topic.Err)
			}
		}
	}
	return budgets
}

// takeFromKafka puts into t the values that Kafka will keep although t has others or none, and lists them.
func takeFromKafka(t *api.KafkaTopic, live state.Topic, keys []string) (kept []string) {
	spec := &t.Spec
	if ignores(t, api.FieldPartitions) && spec.Partitions != live.Partitions || spec.Partitions < live.Partitions {
		spec.Partitions, kept = live.Partitions, append(kept, fmt.Sprint(api.FieldPartitions, ": ", live.Partitions))
	}
	if factor := live.Replicas.Usual; ignores(t, api.FieldReplicationFactor) && (spec.ReplicationFactor == nil || *spec.ReplicationFactor != factor) {
		spec.ReplicationFactor, kept = &factor, append(kept, fmt.Sprint(api.FieldReplicationFactor, ": ", factor))
	}
	config := map[string]api.ConfigValue{}
	maps.Copy(config, spec.Config)
	for _, key := range keys {
		entry, known := live.Config[key]
		written, set := config[key]
		managed := (set || slices.Contains(spec.UnsetConfig, key)) && !ignores(t, api.FieldConfigPrefix+key)
		if known && !managed && !entry.Hidden && (set || entry.Override) && !topicconfig.Equal(key, entry.Type, string(written), entry.Value) {
			config[key], kept = api.ConfigValue(entry.Value), append(kept, key+": "+entry.Value)
		}
	}
	spec.Config = config
	return kept
}

// breachInKafka says which rule a topic breaks with the values that Kafka keeps, or "".
func breachInKafka(house rules.Set, topic *api.KafkaTopic, kept []string, b *budget, raise rules.Totals) string {
	subject := rules.NewSubject(topic)
	var breaches []rules.Breach
	if len(kept) > 0 {
		breaches = house.OnResource(subject)
	}
	if len(breaches) == 0 && (len(kept) > 0 || raise != rules.Totals{}) {
		b.spend(raise, func(whole, reached rules.Totals) []rules.Breach {
			breaches = house.OnTotals(subject, whole, reached)
			return breaches
		})
	}
	switch {
	case len(breaches) == 0:
		return ""
	case len(kept) == 0:
		return "counting the topics that exist in Kafka, the resource " + breaches[0].Message
	}
	return fmt.Sprintf("with what Kafka keeps of topic %s (%s), the resource %s", topic.TopicName(), strings.Join(kept, ", "), breaches[0].Message)
}
