package impact

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/domain/topicconfig"
	"github.com/sluice-gitops/sluice/internal/domain/usage"
)

var settingKeys = []string{topicconfig.RemoteStorage}

// groundwork is what the first round reads.
type groundwork struct {
	settings state.Set[string]
	bindings state.Set[state.BindingScope]
	// principals are those whose ACLs matter. With any, all ACLs are listed.
	principals []string
}

// questions are what the second round reads.
type questions struct {
	logs map[string]usage.LogQuery
	// matching asks the same of every topic that a pattern matches.
	matching map[state.Pattern]usage.LogQuery
	groups   bool
	// followUps may add to matching, once they have seen the answers.
	followUps []func(*evidence, *questions)
	// apart are further logs to read, each into its own answers.
	apart   []*questions
	answers state.Readings[string, *usage.Log]
}

func (q *questions) log(topic string, more usage.LogQuery) { q.logs[topic] = both(q.logs[topic], more) }

func both(a, b usage.LogQuery) usage.LogQuery {
	return usage.LogQuery{Extent: a.Extent || b.Extent, Cutoff: cmp.Or(a.Cutoff, b.Cutoff), Size: a.Size || b.Size, Writes: a.Writes || b.Writes}
}

// evidence is all that was read.
type evidence struct {
	now      time.Time
	settings state.Readings[string, map[string]state.ConfigEntry]
	grants   *grants
	// topicNames are those that sluice may describe, sorted.
	topicNames    []string
	topicNamesErr error
	// suspects are the names under which acls may hide a topic from that listing, sorted.
	suspects []string
	acls     []state.ACL
	logs     state.Readings[string, *usage.Log]
	groups   usage.Groups
	traffic  *traffic
	// tenants are the owners whose prefixes limit the names that may be shown.
	tenants []*state.Owner
}

func (a *Assessor) read(ctx context.Context, judges []judge) *evidence {
	first := groundwork{settings: state.Set[string]{}, bindings: state.Set[state.BindingScope]{}}
	for _, j := range judges {
		j.prepare(&first)
	}
	seen := a.readGroundwork(ctx, first)

	second := questions{logs: map[string]usage.LogQuery{}, matching: map[state.Pattern]usage.LogQuery{}}
	for _, j := range judges {
		j.ask(seen, &second)
	}
	var (
		wg     sync.WaitGroup
		topics []string
	)
	wg.Go(func() { topics = a.readLogs(ctx, &second, seen) })
	for _, q := range second.apart {
		if len(q.logs) > 0 {
			wg.Go(func() { q.answers = a.Kafka.Logs(ctx, q.logs) })
		}
	}
	if second.groups {
		seen.groups = a.Kafka.Groups(ctx)
	}
	wg.Wait()
	seen.arrange(topics)

	clear(second.matching)
	for _, ask := range second.followUps {
		ask(seen, &second)
	}
	if a.readMatching(ctx, &second, seen) {
		seen.arrange(topics)
	}
	return seen
}

var errOffsetsNotRead = errors.New("the offsets were not read: plan again")

// readLogs returns the topics that the questions concern, sorted.
func (a *Assessor) readLogs(ctx context.Context, q *questions, seen *evidence) (topics []string) {
	for pattern, query := range q.matching {
		q.log(anyNameIn(pattern), query)
	}
	var (
		wg     sync.WaitGroup
		listed state.Readings[string, state.Topic]
		named  state.Readings[string, *usage.Log]
	)
	if len(q.logs) > 0 {
		wg.Go(func() { named = a.Kafka.Logs(ctx, q.logs) })
	}
	if len(q.matching) > 0 {
		listed, seen.topicNamesErr = a.Kafka.Topics(ctx)
		seen.topicNames, seen.suspects = slices.Sorted(maps.Keys(listed)), state.SuspectsIn(seen.acls, listed, nil).Names()
	}
	for pattern := range q.matching {
		topics = append(topics, seen.topicsIn(pattern)...)
	}
	// Until more is asked of them, the listing is all that is known.
	seen.logs = make(state.Readings[string, *usage.Log], min(len(topics), len(listed)))
	for _, name := range topics {
		topic := listed[name]
		seen.logs[name] = state.Found(&usage.Log{TopicRef: state.TopicRef{Name: name, ID: topic.Value.ID}, ExtentErr: errOffsetsNotRead})
		if topic.Err != nil {
			seen.logs[name] = state.Unreadable[*usage.Log](topic.Err)
		}
	}
	wg.Wait()
	for name := range q.logs {
		seen.logs[name] = named.Get(name)
	}
	a.readMatching(ctx, q, seen)
	topics = slices.AppendSeq(topics, maps.Keys(q.logs))
	slices.Sort(topics)
	return slices.Compact(topics)
}

var wholeLog = usage.LogQuery{Extent: true, Writes: true}

// readMatching reads the logs of which a pattern asks more than has been asked, and tries the suspects
// within it. It reports whether there were any.
func (a *Assessor) readMatching(ctx context.Context, q *questions, seen *evidence) bool {
	asked := map[string]usage.LogQuery{}
	for pattern, query := range q.matching {
		for _, name := range seen.topicsIn(pattern) {
			if more := both(q.logs[name], query); more != q.logs[name] {
				q.logs[name], asked[name] = more, more
			}
		}
		within := spanOf(seen.suspects, pattern)
		for _, name := range seen.suspects[within.from:within.to] {
			if _, tried := q.logs[name]; !tried {
				// One that has been made since the listing has to be read whole, as no follow-up will.
				q.logs[name], asked[name] = wholeLog, wholeLog
			}
		}
	}
	if len(asked) == 0 {
		return false
	}
	answers := a.Kafka.Logs(ctx, asked)
	for name := range asked {
		seen.logs[name] = answers.Get(name)
	}
	return true
}

func (a *Assessor) readGroundwork(ctx context.Context, g groundwork) *evidence {
	var (
		seen    = &evidence{now: time.Now()}
		wg      sync.WaitGroup
		aclsErr error
		roles   state.Snapshot
	)
	if len(g.settings) > 0 {
		wg.Go(func() { seen.settings = a.Kafka.Settings(ctx, slices.Sorted(maps.Keys(g.settings)), settingKeys) })
	}
	if len(g.principals) > 0 {
		wg.Go(func() { seen.acls, aclsErr = a.Kafka.ACLs(ctx, g.principals...) })
	}
	if a.Roles != nil && len(g.bindings) > 0 {
		// A silent MDS must leave time for the second round.
		ctx, cancel := context.WithTimeout(ctx, a.Timeout/2)
		defer cancel()
		a.Roles.Read(ctx, &state.Query{Bindings: g.bindings}, &roles)
	}
	wg.Wait()
	seen.grants = newGrants(seen.acls, aclsErr, roles.Bindings, a.Roles != nil)
	return seen
}
