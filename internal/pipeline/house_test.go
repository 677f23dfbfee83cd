package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	kafkaapi "github.com/sluice-gitops/sluice/api/kafka/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/core/compile"
	"github.com/sluice-gitops/sluice/internal/core/plan"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/pipeline"
	"github.com/sluice-gitops/sluice/internal/pipeline/rules"
)

func ruledBy(written kafkaapi.Rule) *pipeline.Cluster {
	written.Name = "r"
	house, _ := rules.Compile(&kafkaapi.KafkaRuleSet{Spec: kafkaapi.RuleSetSpec{Rules: []kafkaapi.Rule{written}}})
	return &pipeline.Cluster{House: house}
}

func onTopics(require string) kafkaapi.Rule {
	return kafkaapi.Rule{Kinds: []api.Kind{api.KindTopic}, Require: require}
}

// admitted stores the resources, oldest first.
func admitted(cluster *pipeline.Cluster, resources ...api.Resource) (candidates []*pipeline.Candidate, claims *state.Claims) {
	for i, r := range resources {
		r.SetCreationTimestamp(metav1.NewTime(time.Unix(int64(i), 0)))
		candidates = append(candidates, pipeline.FromKubernetes(r, cluster, compile.Inline{}))
	}
	return candidates, pipeline.Admit(candidates, nil)
}

func TestWhomABudgetDenies(t *testing.T) {
	// sized returns a topic that wants some partitions, and has some unless that is 0.
	sized := func(name string, wants, has int32, edits ...func(*api.KafkaTopic)) api.Resource {
		r := topic("shop", name, "")
		r.Spec.Partitions = wants
		if has > 0 {
			r.Status.ObservedTopic = &api.ObservedTopic{Partitions: has}
		}
		for _, edit := range edits {
			edit(r)
		}
		return r
	}
	var (
		absent    = func(r *api.KafkaTopic) { r.Spec.Ensure = api.Absent }
		deleted   = func(r *api.KafkaTopic) { r.DeletionTimestamp = new(metav1.Now()) }
		observing = func(r *api.KafkaTopic) { r.Spec.Reconciliation = &api.Reconciliation{Mode: api.ObserveOnly} }
		ignoring  = func(r *api.KafkaTopic) { r.Spec.Drift = &api.DriftRules{IgnoreFields: []string{api.FieldPartitions}} }
		elsewhere = func(r *api.KafkaTopic) { r.Namespace = "other" }
	)
	for name, c := range map[string]struct {
		resources []api.Resource
		denied    string
	}{
		"the newer one":                      {[]api.Resource{sized("a", 6, 0), sized("b", 6, 0), sized("c", 4, 0)}, "b"},
		"the older one, if it grows":         {[]api.Resource{sized("a", 7, 6), sized("b", 4, 4)}, "a"},
		"nobody for a lowered limit":         {[]api.Resource{sized("a", 8, 8), sized("b", 8, 8)}, ""},
		"one too large by itself, all along": {[]api.Resource{sized("a", 9, 9), sized("b", 8, 8)}, "a"},
		"a denied request takes nothing":     {[]api.Resource{sized("a", 9, 0), sized("b", 8, 0)}, "a"},
		"each namespace has its own":         {[]api.Resource{sized("a", 8, 0, elsewhere), sized("b", 8, 0)}, ""},
		"declaring fewer frees nothing":      {[]api.Resource{sized("a", 1, 8, ignoring), sized("b", 3, 0)}, "b"},
		"an ignored count raises nothing":    {[]api.Resource{sized("a", 8, 1, ignoring), sized("b", 8, 0)}, ""},
		"observing frees nothing":            {[]api.Resource{sized("a", 1, 8, observing), sized("b", 3, 0)}, "b"},
		"retiring frees nothing yet":         {[]api.Resource{sized("a", 99, 4, absent), sized("b", 99, 4, deleted), sized("c", 3, 0)}, "c"},
	} {
		candidates, _ := admitted(ruledBy(onTopics("resource.spec.partitions <= 8 && totals.partitions <= 10")), c.resources...)
		// The second admission goes by what the first has kept.
		for range 2 {
			denied := ""
			for _, candidate := range candidates {
				if len(candidate.RuleDenied) == 1 && candidate.Owner.Standing == state.Protecting {
					denied += candidate.Owner.Name
				}
			}
			if denied != c.denied {
				t.Errorf("%s: denied %q, want %q", name, denied, c.denied)
			}
			pipeline.Admit(candidates, nil)
		}
	}
}

func TestRulesSeeTheEnvironmentAndTheDefaults(t *testing.T) {
	cluster := ruledBy(onTopics(`resource.spec.partitions == 5 && resource.spec.replicationFactor == 3 && resource.spec.config["retention.ms"] == 7`))
	cluster.Spec = api.ClusterSpec{
		Environment: "dev", Environments: []string{"dev", "prod"},
		Defaults: &api.ClusterDefaults{ReplicationFactor: new(int32(3)), Config: map[string]api.ConfigValue{"retention.ms": "7"}},
	}
	for patch, denied := range map[string]bool{
		`{dev: {partitions: 5}}`: false, `{prod: {partitions: 5}}`: true, `{dev: {skip: true}}`: false,
		`{dev: {partitions: 5, unsetConfig: [retention.ms]}}`: true,
	} {
		r := topic("shop", "orders", "")
		if err := yaml.Unmarshal([]byte("environments: "+patch), &r.Spec); err != nil {
			t.Fatal(err)
		}
		if candidates, _ := admitted(cluster, r); len(candidates[0].RuleDenied) > 0 != denied || len(candidates[0].Invalid) > 0 {
			t.Errorf("%s: got %v", patch, candidates[0].Problems())
		}
	}
}

// kafkaWith is a cluster without topics, which has these ACLs and cannot list all its topics.
type kafkaWith []state.ACL

func (k kafkaWith) Observe(_ context.Context, q *state.Query) *state.Snapshot {
	live := &state.Snapshot{Topics: state.Readings[string, state.Topic]{}, ACLs: state.Readings[state.ACLScope, []state.ACL]{}}
	live.AllTopics.Err = errors.New("timed out")
	for name := range q.Topics {
		live.Topics[name] = state.Missing[state.Topic]()
	}
	for scope := range q.ACLs {
		live.ACLs[scope] = state.Found([]state.ACL(k))
	}
	return live
}

func TestRulesOnChangesInTheOperator(t *testing.T) {
	writing := state.ACL{Principal: "User:app", Permission: api.Allow, Operation: api.OpWrite, Host: "*", Resource: state.TopicPattern("orders")}
	// consenting returns a policy that grants Read, prunes, and has every annotation.
	consenting := func(name string) api.Resource {
		r := policy(name, "", "")
		r.Annotations = map[string]string{api.AnnotationAllowDestructive: "true", api.AnnotationAllowDelete: "true"}
		return r
	}
	on := func(action plan.Action, effect kafkaapi.Effect, except ...string) kafkaapi.Rule {
		return kafkaapi.Rule{Actions: []string{string(action)}, Require: "false", Effect: effect, Except: except}
	}
	for name, c := range map[string]struct {
		rule      kafkaapi.Rule
		resources []api.Resource
		// want has the verdicts, and approved those once a person has approved all that can be.
		want, approved string
	}{
		"Warn lets it be": {on(plan.ActionCreateACL, kafkaapi.Warn), []api.Resource{consenting("a")}, "Planned Planned", "Planned Planned"},
		"Deny keeps the old grant": {on(plan.ActionCreateACL, kafkaapi.Deny), []api.Resource{consenting("a")},
			"Rejected Skipped", "Rejected Skipped"},
		"no annotation approves, and the old grant waits": {on(plan.ActionCreateACL, kafkaapi.Approve), []api.Resource{consenting("a")},
			"Blocked Blocked", "Planned Planned"},
		"spec.prune does not approve": {on(plan.ActionDeleteACL, kafkaapi.Approve), []api.Resource{consenting("a")},
			"Planned Blocked", "Planned Planned"},
		"one exempt owner may grant": {on(plan.ActionCreateACL, kafkaapi.Deny, "*/b"), []api.Resource{consenting("a"), consenting("b")},
			"Planned Planned", "Planned Planned"},
		"one exempt owner may not remove": {on(plan.ActionDeleteACL, kafkaapi.Deny, "*/a"), []api.Resource{consenting("a"), consenting("b")},
			"Planned Rejected", "Planned Rejected"},
		"a rule that does not compile holds all": {onTopics("("), []api.Resource{consenting("a")}, "Rejected Rejected", "Rejected Rejected"},
		"unknown totals are not zero":            {onTopics("totals.topics < 9"), []api.Resource{topic("shop", "a", "")}, "Skipped", "Skipped"},
	} {
		cluster := ruledBy(c.rule)
		_, claims := admitted(cluster, c.resources...)
		planner := pipeline.Planner{Observer: kafkaWith{writing}, House: cluster.House}
		for _, want := range []string{c.want, c.approved} {
			planned, _ := planner.Plan(t.Context(), claims)
			var verdicts []string
			for _, step := range planned.Steps {
				verdicts = append(verdicts, fmt.Sprint(step.Verdict))
				if step.Approvable() {
					step.Owner().Approved = state.Set[string]{plan.Fingerprint(step.Change): {}}
				}
			}
			if got := strings.Join(verdicts, " "); got != want {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	}
}

// kafkaHiding is a cluster whose only topic sluice may not describe.
type kafkaHiding string

func (k kafkaHiding) Observe(ctx context.Context, q *state.Query) *state.Snapshot {
	live := kafkaWith{}.Observe(ctx, q)
	live.AllTopics = state.Found(state.Readings[string, state.Topic]{string(k): state.Unreadable[state.Topic](errors.New("denied"))})
	return live
}

func TestAHiddenTopicHoldsUpOnlyItsOwnTeam(t *testing.T) {
	cluster := ruledBy(kafkaapi.Rule{Kinds: []api.Kind{api.KindTopic}, Require: "totals.topics < 9", Except: []string{"vip/*"}})
	cluster.Spec.Tenancy = &api.Tenancy{TopicPrefixes: []api.TopicPrefixRule{{Namespaces: []string{"*"}, Prefixes: []string{"{namespace}."}}}}
	for hidden, want := range map[kafkaHiding]string{
		"pay.undeclared": "[Skipped Planned Planned]", "pay.a": "[Skipped Planned Planned]", "shop." + state.AnyTopic: "[Planned Skipped Planned]",
		"vip.exempt": "[Planned Planned Planned]", "nobodys": "[Planned Planned Planned]",
	} {
		_, claims := admitted(cluster, topic("pay", "a", "pay.a"), topic("shop", "a", "shop.a"), topic("vip", "a", "vip.a"))
		planned, _ := pipeline.Planner{Observer: hidden, House: cluster.House}.Plan(t.Context(), claims)
		var verdicts []string
		for _, step := range planned.Steps {
			verdicts = append(verdicts, fmt.Sprint(step.Verdict))
		}
		if got := fmt.Sprint(verdicts); got != want {
			t.Errorf("with %s hidden: got %s, want %s", hidden, got, want)
		}
	}
}

func TestAPreviewNamesTheRulesOnADeletion(t *testing.T) {
	limited := &api.KafkaQuota{ObjectMeta: header("shop", "a"), Spec: api.QuotaSpec{
		CommonSpec: onProd, Entity: api.QuotaEntity{User: "User:app"}, Limits: api.QuotaLimits{ProducerByteRate: new(int64(1))},
	}}
	for _, c := range []struct {
		resource api.Resource
		rule     kafkaapi.Rule
		want     string
	}{
		{topic("shop", "a", ""), kafkaapi.Rule{Actions: []string{"DeleteTopic"}, Require: "false"}, `rule "r" may reject it`},
		{limited, kafkaapi.Rule{Actions: []string{"DeleteQuota"}, Require: "false", Effect: kafkaapi.Approve}, `rule "r" may reject it`},
		{limited, onTopics("("), "every change waits"},
		{limited, kafkaapi.Rule{Actions: []string{"DeleteTopic"}, Require: "false"}, ""},
		{limited, kafkaapi.Rule{Actions: []string{"*"}, Require: "false", Effect: kafkaapi.Warn}, ""},
		{limited, kafkaapi.Rule{Actions: []string{"*"}, Require: "false", Except: []string{"shop/a"}}, ""},
	} {
		got := strings.Join(pipeline.FromKubernetes(c.resource, ruledBy(c.rule), compile.Inline{}).RulesOnDeletion(), "; ")
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s under %+v: got %q, want %q", c.resource.ResourceKind(), c.rule, got, c.want)
		}
	}
}
