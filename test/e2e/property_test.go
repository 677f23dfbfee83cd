package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAnyPlanConvergesAndStaysInScope(t *testing.T) {
	t.Parallel()
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f := newFixture(t)
			w := &world{Rand: rand.New(rand.NewPCG(seed, 0)), f: f, topics: map[string]live{}}
			for _, name := range worldTopics {
				w.addTopic(name)
			}
			w.addPolicies()
			acls := w.addLiveACLs()
			f.declare(w.manifests...)
			ids := f.estate().IDs

			exit := exitOK
			if w.impossible > 0 {
				exit = exitError
			}
			forecast := f.apply(slices.Concat(allGates, []string{"--dry-run"})...).wantExit(exitOK)
			f.apply(allGates...).want(exit, mapped(forecast.Changes, change.String)...)

			after := f.estate()
			wantSame(t, "topics", after.Topics, w.topics)
			wantLines(t, "ACLs", after.ACLs, acls)
			for name, id := range ids {
				wantSame(t, "the ID of "+name, after.IDs[name], id)
			}

			// What is left is what could not run, and another apply leaves it too.
			left := slices.DeleteFunc(forecast.Changes, func(c change) bool { return c.Status == "Succeeded" })
			f.apply(allGates...).want(exit, mapped(left, change.String)...).wantNoWrites()
			verifyExit := exitOK
			if slices.ContainsFunc(left, func(c change) bool { return c.Mode != "ObserveOnly" }) {
				verifyExit = exitDrift
			}
			wantSame(t, "changes left for verify", len(f.verify().wantExit(verifyExit).Changes), len(left))
		})
	}
}

var (
	worldTopics     = []string{"~a", "~ab", "~b", "~c", "~d"}
	worldPrincipals = []string{"User:~x", "User:~y", "User:*"}
	worldResources  = []string{"topic:literal:~a", "topic:prefixed:~a", "topic:literal:~ab", "topic:literal:~b", "group:literal:~a"}
	// No value is the broker's default, so a declared one always ends as an override.
	worldConfigs = map[string][]string{
		"retention.ms": {"1000", "-1"}, "cleanup.policy": {"compact", "compact,delete"}, "min.cleanable.dirty.ratio": {"0.25", "0.75"},
	}
)

// world makes random live state and manifests, and works out what an apply with all gates must leave.
type world struct {
	*rand.Rand
	f          *fixture
	manifests  []string
	topics     map[string]live
	declared   []declaredACL
	impossible int // changes that are Rejected or Unsupported
}

type worldACL struct{ permission, principal, operation, resource, host string }

func (a worldACL) String() string {
	return strings.TrimSuffix(strings.Join([]string{a.permission, a.principal, a.operation, a.resource, "from", a.host}, " "), " from *")
}

type declaredACL struct {
	worldACL
	enforced bool
}

func (w *world) oneIn(n int) bool           { return w.IntN(n) == 0 }
func (w *world) pick(from ...string) string { return from[w.IntN(len(from))] }
func (w *world) mode() string {
	return w.pick("Enforce", "Enforce", "Enforce", "Enforce", "DetectOnly", "ObserveOnly")
}

func (w *world) topic() live {
	t := live{Partitions: 1 + w.IntN(3), Replicas: 1, Overrides: configs{}}
	for _, key := range slices.Sorted(maps.Keys(worldConfigs)) {
		if w.oneIn(2) {
			t.Overrides[key] = w.pick(worldConfigs[key]...)
		}
	}
	return t
}

func (w *world) addTopic(name string) {
	have, exists := w.topic(), !w.oneIn(3)
	if exists {
		w.f.givenTopic(name, have)
		w.topics[name] = have
	}
	if w.oneIn(5) {
		return
	}
	want, mode := w.topic(), w.mode()
	if exists && w.oneIn(10) {
		want.Replicas = 2
	}
	ignored := w.pick("", "", "partitions", "config.retention.ms")
	var config, unset []string
	for _, key := range slices.Sorted(maps.Keys(worldConfigs)) {
		if value, set := want.Overrides[key]; set {
			config = append(config, fmt.Sprintf("%s: %q", key, value))
		} else if w.oneIn(2) && ignored != "config."+key {
			unset = append(unset, key)
		}
	}
	producer := w.pick(worldPrincipals...)
	for _, operation := range []string{"Write", "Describe"} {
		w.declared = append(w.declared, declaredACL{worldACL{"Allow", producer, operation, "topic:literal:" + name, "*"}, mode == "Enforce"})
	}
	w.manifests = append(w.manifests, topic(name, fmt.Sprintf(
		"partitions: %d, replicationFactor: %d, config: {%s}, unsetConfig: [%s], drift: {ignoreFields: [%s]}, access: {producers: [{principal: %q}]}, %s",
		want.Partitions, want.Replicas, strings.Join(config, ", "), strings.Join(unset, ", "), ignored, producer, inMode(mode))))

	switch {
	case mode != "Enforce":
	case exists:
		w.topics[name] = w.edited(have, want, unset, ignored)
	default:
		w.topics[name] = want
	}
}

func (w *world) edited(have, want live, unset []string, ignored string) live {
	if want.Replicas != have.Replicas || ignored != "partitions" && want.Partitions < have.Partitions {
		w.impossible++
	}
	if ignored != "partitions" {
		have.Partitions = max(have.Partitions, want.Partitions)
	}
	for key, value := range want.Overrides {
		if ignored != "config."+key {
			have.Overrides[key] = value
		}
	}
	for _, key := range unset {
		delete(have.Overrides, key)
	}
	return have
}

// acl denies only Delete and allows only the rest, so that no two declarations conflict.
func (w *world) acl() worldACL {
	a := worldACL{"Allow", w.pick(worldPrincipals...), w.pick("Read", "Describe", "All", "Delete"), w.pick(worldResources...), w.pick("*", "*", "10.0.0.1")}
	if a.operation == "Delete" {
		a.permission = "Deny"
	}
	return a
}

func (w *world) addPolicies() {
	for i := range 3 {
		mode := w.mode()
		var rules []string
		for range 1 + w.IntN(3) {
			a := w.acl()
			w.declared = append(w.declared, declaredACL{a, mode == "Enforce"})
			r := strings.Split(a.resource, ":")
			rules = append(rules, fmt.Sprintf("{principal: %q, permission: %s, host: %q, resource: {type: %s, patternType: %s, name: %s}, operations: [%s]}",
				a.principal, a.permission, a.host, r[0], r[1], r[2], a.operation))
		}
		w.manifests = append(w.manifests, policy(fmt.Sprint("~policy-", i), "rules: ["+strings.Join(rules, ", ")+"], "+inMode(mode)))
	}
}

// addLiveACLs creates random ACLs, and returns those that must exist in the end.
func (w *world) addLiveACLs() []string {
	var given, want []string
	for range 40 {
		a := w.acl()
		given = append(given, a.String())
		covered, protected := false, false
		for _, d := range w.declared {
			if d.principal == a.principal && d.resource == a.resource {
				covered, protected = true, protected || !d.enforced || d.worldACL == a
			}
		}
		if !covered || protected {
			want = append(want, a.String())
		}
	}
	w.f.givenACLs(given...)
	for _, d := range w.declared {
		if d.enforced {
			want = append(want, d.String())
		}
	}
	slices.Sort(want)
	return slices.Compact(want)
}
