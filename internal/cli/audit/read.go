// Package audit answers questions about a live cluster: what it holds that no manifest
// declares (Read, then Compare), and who may do a thing (WhoCan). Only Read does I/O.
package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/cli/importer"
	"github.com/sluice-gitops/sluice/internal/client/kafka"
	"github.com/sluice-gitops/sluice/internal/client/registry"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/kinds/kind"
	"github.com/sluice-gitops/sluice/internal/text/diag"
)

// Live is what was read of a cluster.
type Live struct {
	// Principal is who read it, or "" if that is not known.
	Principal string
	// Topics are all that Kafka listed. One that is Unknown exists all the same.
	Topics state.Readings[string, state.Topic]
	// Missing are the topics that ACLs or manifests name, and that are known not to exist.
	Missing state.Set[string]
	// Overrides are those of the declared topics.
	Overrides state.Readings[string, map[string]state.ConfigEntry]
	ACLs      []state.ACL
	Subjects  []string
	// Listings are those of the families that stand alone.
	Listings importer.Listings
	Users    state.Readings[string, state.User]
	Unknown  []Unknown
	Notices  diag.Problems
}

// Unknown is something that could not be read.
type Unknown struct {
	Target string `json:"target"`
	Error  string `json:"error"`
}

// Read lists the cluster. What it cannot read is in Unknown, and the rest is read regardless.
func Read(ctx context.Context, readers kind.Readers, claims *state.Claims, o Options) *Live {
	from := readers.Kafka
	live := &Live{Principal: from.Principal()}
	var (
		wg                         sync.WaitGroup
		topicErr, aclErr, usersErr error
		// objects gathers what cannot be read of the families that stand alone, to keep the order of the report.
		objects Live
	)
	wg.Go(func() {
		if live.Topics, topicErr = from.Topics(ctx); topicErr == nil {
			live.Overrides = from.Overrides(ctx, live.managedTopics(claims, o))
		}
	})
	if !o.SkipACLs {
		principals := make([]string, len(claims.ACLs))
		for i, c := range claims.ACLs {
			principals[i] = c.Want.Principal
		}
		wg.Go(func() { live.ACLs, aclErr = from.ACLs(ctx, principals...) })
	}
	wg.Go(func() {
		live.Listings, live.Notices = o.Skip.List(ctx, readers, func(family state.Family, err error) {
			objects.unread("the "+string(family), err, importer.SkipFlag(family))
		})
	})
	if !o.SkipUsers {
		wg.Go(func() { live.Users, usersErr = from.Users(ctx) })
	}
	wg.Wait()

	if state.NoAuthorizer(aclErr) {
		aclErr = nil
		live.say(diag.Note, "the cluster has no authorizer, so it holds no ACLs and every client may do everything")
	}
	live.unread("the topics", topicErr, "")
	live.unread("the ACLs", aclErr, "--skip-acls")
	live.Unknown = append(live.Unknown, objects.Unknown...)
	live.unread("the users", usersErr, "--skip-users")
	for _, name := range slices.Sorted(maps.Keys(live.Overrides)) {
		live.unread("the configs of topic "+name, live.Overrides.Get(name).Err, "--exclude")
	}
	for _, name := range slices.Sorted(maps.Keys(live.Users)) {
		if o.selectsUser(name) {
			live.unread("user "+name, live.Users.Get(name).Err, "--exclude")
		}
	}
	if topicErr == nil {
		live.checkView(ctx, from, claims, o)
	}
	return live
}

// ReadSubjects lists those of a registry.
func (live *Live) ReadSubjects(ctx context.Context, from *registry.Reader) {
	subjects, err := from.Subjects(ctx)
	if err == nil {
		live.Subjects = subjects
	}
	live.unread("the subjects", err, "--skip-schemas")
}

// managedTopics returns the selected topics that exist, and are declared to.
func (live *Live) managedTopics(claims *state.Claims, o Options) (names []string) {
	for _, c := range claims.Topics {
		if _, listed := live.Topics[c.Want.Name]; listed && !c.Owner.Absent && !c.Owner.Skipped && o.selects(c.Want.Name) {
			names = append(names, c.Want.Name)
		}
	}
	return names
}

// HidesTopics looks for topics that the listing left out, among the names that ACLs and manifests give.
// It also returns those of the names that are not listed.
func (live *Live) HidesTopics(ctx context.Context, from *kafka.Reader, claims *state.Claims, o Options) (bool, state.Set[string], error) {
	suspects := state.SuspectsIn(live.ACLs, live.Topics, func(acl state.ACL) bool {
		if acl.Resource.PatternType == api.Prefixed {
			return o.filter().Reaches(acl.Resource.Name)
		}
		return o.selectsACL(acl)
	})
	for _, c := range claims.Topics {
		if _, listed := live.Topics[c.Want.Name]; !listed && o.selects(c.Want.Name) {
			suspects.Unlisted.Add(c.Want.Name)
		}
	}
	hidden, err := from.HidesTopics(ctx, suspects)
	return hidden, suspects.Unlisted, err
}

func (live *Live) checkView(ctx context.Context, from *kafka.Reader, claims *state.Claims, o Options) {
	const so = "so topics may be missing here, and grants to missing topics are not looked for"
	hidden, unlisted, err := live.HidesTopics(ctx, from, claims, o)
	switch {
	case err != nil:
		live.unread("whether all topics are listed", err, "")
	case hidden:
		live.say(diag.Warning, fmt.Sprintf("the view may be partial: Kafka lists only the topics that %s may describe, %s; "+
			"for the whole cluster, %s", from.Who(), so, kafka.ToListAll))
	default:
		live.Missing = unlisted
	}
}

func (live *Live) unread(target string, err error, flag string) {
	if err == nil {
		return
	}
	u := Unknown{target, err.Error()}
	if flag != "" {
		u.Error += "; to leave that out, pass " + flag
	}
	live.Unknown = append(live.Unknown, u)
}

func (live *Live) say(severity diag.Severity, message string) {
	live.Notices = append(live.Notices, diag.Problem{Severity: severity, Message: message})
}
