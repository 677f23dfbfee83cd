// Package impact says whom a plan's risky changes would hurt.
//
// An Assessor reads usage in two rounds (read.go): first grants and topic settings, then
// the logs and groups that those show to matter, with a follow-up for logs. All else here works on what was read, without I/O.
package impact

import (
	"context"
	"time"

	"github.com/sluice-gitops/sluice/internal/core/plan"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/domain/usage"
)

// Kafka is what an Assessor asks of the brokers. None of it writes, joins a group or reads a record.
type Kafka interface {
	ACLs(ctx context.Context, principals ...string) ([]state.ACL, error)
	Topics(ctx context.Context) (state.Readings[string, state.Topic], error)
	Settings(ctx context.Context, names, keys []string) state.Readings[string, map[string]state.ConfigEntry]
	Logs(ctx context.Context, queries map[string]usage.LogQuery) state.Readings[string, *usage.Log]
	Groups(ctx context.Context) usage.Groups
}

// Roles reads role bindings.
type Roles interface {
	Read(ctx context.Context, q *state.Query, into *state.Snapshot)
}

// Assessor assesses the plans of one cluster.
type Assessor struct {
	Kafka Kafka
	// Roles is nil where the cluster has no MDS.
	Roles Roles
	// Starved, unless nil, returns for each change the topics that would no longer get their client's records.
	Starved func(context.Context, []plan.Client) []state.Reading[[]string]
	// Timeout bounds all the reading for one plan.
	Timeout time.Duration
}

// Options narrow or inform an assessment.
type Options struct {
	// Claims are those that the plan was built from. They say which topics a subject belongs to.
	Claims *state.Claims
	// Only, if set, chooses the steps to assess. The others cost no request, and still count as changes beside them.
	Only func(*plan.Step) bool
}

// Assess sets the Impact of each step whose risk is above Low, whatever its verdict.
// It never fails: what it cannot read is unknown, and a warning on the step says why.
func (a *Assessor) Assess(ctx context.Context, p *plan.Plan, o Options) {
	var (
		steps  []*plan.Step
		judges []judge
		beside = &surroundings{plan: p, claims: o.Claims}
	)
	for _, step := range p.Steps {
		if step.Risk().Level > plan.Low && (o.Only == nil || o.Only(step)) {
			steps, judges = append(steps, step), append(judges, judgeOf(step, beside))
		}
	}
	if len(steps) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, a.Timeout)
	defer cancel()
	a.readStarved(ctx, judges)
	views := tenantViews{whole: a.read(ctx, judges)}
	for i, step := range steps {
		var f finding
		judges[i].assess(views.of(step), &f)
		noteHidden(&f)
		step.Assess(f.finish())
	}
}

// judge assesses one change.
type judge interface {
	// prepare names what the first round has to read.
	prepare(*groundwork)
	// ask names what the second round has to read, given the first.
	ask(*evidence, *questions)
	assess(*evidence, *finding)
}

func judgeOf(step *plan.Step, beside *surroundings) judge {
	switch c := step.Change.(type) {
	case plan.UpdateTopicConfig:
		return configJudge(c)
	case plan.Default:
		if c.Inheritance().Key != "" {
			return defaultJudge(c.Inheritance())
		}
	case plan.DeleteTopic:
		return deletion{topic: c.Name}
	case plan.IncreasePartitions:
		return repartitioning{change: c}
	case plan.UpdateReplicationFactor:
		return replication{resize: c.Resize}
	case plan.SetLevel:
		return schemaChange{reason: "it lowers the compatibility of " + c.Subject, readership: readership{topics: beside.topicsOf(c.Subject)}}
	case plan.DeleteSubject:
		return schemaChange{reason: "it deletes the schemas of " + c.Subject, readership: readership{topics: beside.topicsOf(c.Subject)}}
	case plan.DeleteCredential:
		return signOut{user: c.Ref.User, mechanism: c.Ref.Mechanism}
	case plan.SetCredential:
		return judgeOfWrite(c)
	case plan.ResetOffsets:
		return reset{change: c}
	case plan.Client:
		return &clientChange{change: c}
	}
	if c, ok := step.Change.(plan.Impossible); ok && c.WhyImpossible() != "" {
		return remark{text: "it never runs, so it hurts nobody"}
	}
	if e, ok := editOf(step.Change); ok {
		return accessJudge(step, e, beside)
	}
	if reason := step.Change.Traits().Harm.AtWorst(); reason != "" {
		return unjudged{reason: reason}
	}
	return remark{text: "it loses no data, and takes no access away"}
}

// unjudged is a change that has no judge of its own, and does not state that it is harmless.
type unjudged struct {
	selfEvident
	reason string
}

func (u unjudged) assess(_ *evidence, f *finding) { f.breaks("%s", u.reason) }

// unprepared is a judge that needs nothing from the first round.
type unprepared struct{}

func (unprepared) prepare(*groundwork) {}

// selfEvident is a judge that needs nothing read.
type selfEvident struct{ unprepared }

func (selfEvident) ask(*evidence, *questions) {}

// remark is the impact of a change that is never breaking.
type remark struct {
	selfEvident
	text string
}

func (r remark) assess(_ *evidence, f *finding) { f.say("%s", r.text) }
