package importer

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/client/kafka"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/pipeline/clients"
	"github.com/sluice-gitops/sluice/internal/text/diag"
	"github.com/sluice-gitops/sluice/internal/text/wording"
)

var errInterrupted = errors.New("interrupted; nothing was written")

// Read fetches what the options select, in two rounds whose reads overlap: the listings, and then
// what takes their names. It fails if anything selected is unreadable, because manifests that
// lack a part would pass for the whole.
func Read(ctx context.Context, from *clients.Services, o Options) (*Live, error) {
	r := &reading{Options: o, from: from, live: &Live{Principal: from.Kafka.Principal(), Topics: map[string]state.Topic{}}}
	r.atOnce(ctx, r.topics, r.acls, r.objects, r.users, r.subjects, r.bindings)
	byTopic, strays := r.live.candidates(o.Filter)
	r.atOnce(ctx, r.visibility, r.overrides, func(ctx context.Context) diag.Problems { return r.schemas(ctx, byTopic, strays) })
	if ctx.Err() != nil {
		return nil, errInterrupted
	}
	return r.live, r.live.Notices.Err()
}

func (r *reading) atOnce(ctx context.Context, reads ...read) {
	found := make([]diag.Problems, len(reads))
	var wg sync.WaitGroup
	for i, read := range reads {
		wg.Go(func() { found[i] = read(ctx) })
	}
	wg.Wait()
	r.live.Notices = append(r.live.Notices, slices.Concat(found...)...)
}

// read fills in its own part of Live.
type read func(context.Context) diag.Problems

type reading struct {
	Options
	from *clients.Services
	live *Live
	// selected are the names of the selected topics, sorted. The second round only reads it.
	selected []string
	listed   state.Readings[string, state.Topic]
}

func say(severity diag.Severity, format string, args ...any) diag.Problems {
	return diag.Problems{notice(severity, format, args...)}
}

func unreadable(what, flag string, err error) diag.Problems {
	if err == nil {
		return nil
	}
	return say(diag.Error, "cannot read %s: %v; to import the rest, pass %s", what, err, flag)
}

// firstUnreadable reports readings that failed as one error, since they mostly share a cause.
func firstUnreadable[V any](noun, flag string, names []string, readings state.Readings[string, V]) diag.Problems {
	failed := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return readings.Get(name).Presence != state.Unknown })
	if len(failed) == 0 {
		return nil
	}
	return unreadable(noun+" "+wording.First(5, failed, ", "), flag, readings.Get(failed[0]).Err)
}

func (r *reading) topics(ctx context.Context) diag.Problems {
	topics, err := r.from.Kafka.Topics(ctx)
	if err != nil {
		return say(diag.Error, "cannot list the topics: %v", err)
	}
	r.listed = topics
	var names []string
	for _, name := range slices.Sorted(maps.Keys(topics)) {
		if !r.Filter.SelectsTopic(name) {
			r.live.OtherTopics = append(r.live.OtherTopics, name)
		} else if names = append(names, name); topics[name].Presence == state.Present {
			r.selected, r.live.Topics[name] = append(r.selected, name), topics[name].Value
		}
	}
	return firstUnreadable("topic", "--exclude", names, topics)
}

func (r *reading) overrides(ctx context.Context) (problems diag.Problems) {
	overrides := r.from.Kafka.Overrides(ctx, r.selected)
	for _, name := range r.selected {
		topic := r.live.Topics[name]
		topic.Config = overrides[name].Value
		r.live.Topics[name] = topic
		if overrides[name].Presence == state.Absent {
			delete(r.live.Topics, name)
			problems = append(problems, notice(diag.Note, "topic %s was deleted while it was being read", name))
		}
	}
	return append(problems, firstUnreadable("the configs of topic", "--exclude", r.selected, overrides)...)
}

// visibility looks for topics that the listing left out. Any such topic is covered by an ACL, or by none of the principal's.
func (r *reading) visibility(ctx context.Context) diag.Problems {
	if len(r.live.Notices.Of(diag.Error)) > 0 {
		return nil // the import fails anyway
	}
	suspects := state.SuspectsIn(r.live.ACLs, r.listed, func(acl state.ACL) bool {
		on := acl.Resource
		return on.PatternType == api.Prefixed && r.Filter.Reaches(on.Name) || r.Filter.SelectsTopic(on.Name)
	})
	switch hidden, err := r.from.Kafka.HidesTopics(ctx, suspects); {
	case err != nil:
		return say(diag.Warning, "the view may be partial: cannot tell whether all topics are listed: %v", err)
	case hidden:
		return say(diag.Warning, "the view may be partial: Kafka lists only the topics that %s may describe, which are not all; "+
			"for the whole cluster, %s", r.from.Kafka.Who(), kafka.ToListAll)
	}
	return nil
}

func (r *reading) acls(ctx context.Context) diag.Problems {
	if r.SkipACLs {
		return nil
	}
	var err error
	r.live.ACLs, err = r.from.Kafka.ACLs(ctx)
	if errors.Is(err, state.ErrNoAuthorizer) {
		return say(diag.Note, "the cluster has no authorizer, so there are no ACLs to import")
	}
	return unreadable("the ACLs", "--skip-acls", err)
}

func (r *reading) objects(ctx context.Context) (problems diag.Problems) {
	listings, warnings := r.Skip.List(ctx, r.from.Readers(), func(family state.Family, err error) {
		problems = append(problems, unreadable("the "+string(family), SkipFlag(family), err)...)
	})
	r.live.Listings = listings
	return append(problems, warnings...)
}

func (r *reading) users(ctx context.Context) diag.Problems {
	const flag = "--skip-users"
	if r.SkipUsers {
		return nil
	}
	users, err := r.from.Kafka.Users(ctx)
	if err != nil {
		return unreadable("the users", flag, err)
	}
	r.live.Users = present(users)
	return firstUnreadable("user", flag, slices.Sorted(maps.Keys(users)), users)
}

func present[V any](readings state.Readings[string, V]) map[string]V {
	values := make(map[string]V, len(readings))
	for name, reading := range readings {
		if reading.Presence == state.Present {
			values[name] = reading.Value
		}
	}
	return values
}

func (r *reading) bindings(ctx context.Context) diag.Problems {
	var err error
	if !r.SkipRoleBindings && r.from.MDS != nil {
		r.live.Bindings, err = r.from.MDS.All(ctx)
	}
	return unreadable("the role bindings", "--skip-role-bindings", err)
}

const skipSchemas = "--skip-schemas"

func (r *reading) subjects(ctx context.Context) diag.Problems {
	var err error
	switch {
	case r.SkipSchemas:
	case r.from.Registry == nil:
		return say(diag.Note, "no schemaRegistry (in a properties file, schema.registry.url) is set, so no schemas are imported")
	default:
		r.live.Subjects, err = r.from.Registry.Subjects(ctx)
	}
	return unreadable("the subjects", skipSchemas, err)
}

func (r *reading) schemas(ctx context.Context, byTopic map[string][]string, strays []string) diag.Problems {
	names := slices.Concat(append(slices.Collect(maps.Values(byTopic)), strays)...)
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	latest := r.from.Registry.Latest(ctx, names)

	// What a subject inherits matters only beside one with a level of its own.
	q, inherited := state.NewQuery(), state.Snapshot{}
	hasLevel := func(name string) bool { return latest[name].Value.Level != "" }
	for _, subjects := range byTopic {
		for _, name := range subjects {
			if !hasLevel(name) && slices.ContainsFunc(subjects, hasLevel) {
				q.Subjects[name] = state.SubjectQuery{Level: true}
			}
		}
	}
	r.from.Registry.Read(ctx, q, &inherited)

	r.live.Schemas = map[string]Schema{}
	for name, v := range present(latest) {
		r.live.Schemas[name] = Schema{v.Format, v.Text, v.References, v.Level, inherited.Subjects[name].Value.Level}
	}
	if problems := firstUnreadable("subject", skipSchemas, names, latest); problems != nil {
		return problems
	}
	return firstUnreadable("the level of subject", skipSchemas, slices.Sorted(maps.Keys(q.Subjects)), inherited.Subjects)
}
