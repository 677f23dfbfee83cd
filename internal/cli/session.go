package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/pipeline/rules"
	"github.com/sluice-gitops/sluice/internal/text/diag"
)

// session is a run's claims, and its connection to their cluster.
type session struct {
	*connection
	cluster  string
	claims   *state.Claims
	edit     edit
	problems diag.Problems // warnings and notes
	policies policies
	house    rules.Set
	inputs   state.Set[string]
	// resources are the manifests behind the claims, and check admits others in their place.
	resources []resourceDoc
	check     func([]resourceDoc) diag.Problems
}

func (s *session) clusterID() string { return s.Kafka.Cluster().ID }

// request is what a command that plans was asked for.
type request struct {
	input   inputFlags
	connect connectFlags
	consent state.Consent
	rotate  rotation
	history historyFlags
	writes  bool
	// supposes plans as if the consent had been reviewed, for a command that only asks what it would take.
	supposes bool
	// base names the manifests before the edit.
	base []string
	// baseConfig names -c before the edit.
	baseConfig []string
	failOn     failOn
	// approved are the IDs of the changes that may pass their gates.
	approved changeIDs
	// noImpact leaves usage unread.
	noImpact bool
	// resets take the place of manifests, for sluice offsets reset.
	resets []state.OffsetReset
	// out is where to save the plan, and reviewed the saved plan to keep within.
	out, reviewed planPath
}

// open loads the manifests and connects to their cluster.
func (a *app) open(ctx context.Context, req request) (*session, error) {
	if req.resets != nil {
		return a.openResets(ctx, req)
	}
	if err := checkStdin(req.input, req.connect.clusterFlags); err != nil {
		return nil, err
	}
	l := a.loadingOf(req.input)
	l.simulated, l.reviewed = req.connect.sandbox, req.reviewed != "" || req.supposes
	if !req.supposes {
		l.removes = req.consent.Prune || req.consent.Delete || len(req.approved) > 0
		l.opensGates = l.removes || req.consent.Destructive
	}
	known := l.clusters(req.connect.clusterFlags)
	clustersOK := !l.failed()
	if !clustersOK && l.environment != "" {
		return nil, l.finish() // in an environment that is not known, the manifests cannot be judged
	}

	// Where only one cluster can be meant, connecting goes on while the manifests load.
	var early *dialing
	if name := soleChoice(req.connect.name, known); name != "" && clustersOK && !req.connect.sandbox {
		early = a.dial(ctx, known[name], req)
	}

	set := l.manifests(req.input)
	if len(set.Resources) == 0 && len(set.Clusters) > 0 && !req.input.allowEmpty {
		l.fail("-f has only a KafkaCluster, which goes with -c: give -f the topics and other resources (subfolders are read only with -R)")
	}
	l.requireResources(req.input, len(set.Resources))
	groups := l.byCluster(set.Resources, known, req.connect.name, req.input.allowEmpty)
	names := slices.Sorted(maps.Keys(groups))

	resources := set.Resources
	if req.connect.name != "" {
		resources = groups[req.connect.name]
	}

	s := &session{}
	if req.connect.sandbox {
		s.cluster = cmp.Or(strings.Join(names, ","), "sandbox")
		known.standIn(s.cluster)
		l.checkEnvironment(known, resources)
		s.claims = l.compile(resources, known, req.consent)
		s.claims.Rules.Reassigns, s.claims.Rules.Simulated = false, true
	} else {
		s.cluster, s.claims = soleChoice(req.connect.name, known), &state.Claims{}
		for _, name := range names {
			if clustersOK {
				l.requireCluster(name, groups[name], known)
			}
			s.cluster, s.claims = name, l.compile(groups[name], known, req.consent)
		}
		l.requireOneCluster(req.connect, names, s.cluster, set.Clusters)
	}
	s.edit = l.edit(req, s.cluster, s.claims, known)
	l.checkSelection(resources, s.edit.resources)
	l.rotate(l.rotateConnectors(req.rotate, s.claims), s.claims.Users)
	if early != nil {
		l.problems = append(l.problems, early.problems...)
	}
	if err := l.finish(); err != nil {
		early.abandon()
		return nil, err
	}
	s.problems, s.policies, s.house, s.inputs = l.problems, l.policies, l.house, l.inputs
	s.resources, s.check = resources, l.checker(known)

	a.connecting(s.cluster, known.spec(s.cluster), req.connect)
	var err error
	switch {
	case req.connect.sandbox:
		s.connection, err = a.dialSandbox(ctx, withClaimedConnect(known.spec(s.cluster), s.claims), req)
	case early != nil:
		s.connection, err = early.wait()
	default:
		s.connection, err = a.dial(ctx, known[s.cluster], req).wait()
	}
	return s, err
}

// soleChoice returns the cluster that is meant whatever the manifests say, or "".
func soleChoice(flag string, known clusters) string {
	if flag == "" && len(known) == 1 {
		return known.names()[0]
	}
	if known[flag] == nil {
		return ""
	}
	return flag
}

func (l *loading) requireOneCluster(f connectFlags, named []string, chosen string, inManifests []clusterDoc) {
	switch {
	case !f.given() && len(inManifests) > 0:
		l.fail("no cluster given: a KafkaCluster in -f is only validated; to use it, pass -c %s", inManifests[0].File)
	case !f.given():
		l.fail("no cluster given: pass a KafkaCluster file with -c, or try the simulator with --sandbox")
	case len(named) > 1:
		l.fail("the manifests name several clusters (%s): choose one with --cluster", strings.Join(named, ", "))
	case chosen == "" && !l.failed():
		l.fail("-c has several clusters: choose one with --cluster")
	}
}
