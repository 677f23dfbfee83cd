// Package e2e runs the sluice binary against real Apache Kafka.
//
// In every name, manifest, argument and expectation, ~ stands for the test's
// own prefix, which keeps it apart from the others on a shared cluster.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

func TestMain(m *testing.M) {
	// These tests mostly wait for brokers, so the default of one per core is too few.
	if err := flag.Set("test.parallel", "6"); err != nil {
		panic(err)
	}
	harness.Main(m)
}

// Each set of options costs the start of a cluster.
var (
	oneBroker    = harness.KafkaOptions{}
	threeBrokers = harness.KafkaOptions{Brokers: 3}
	noAuthorizer = harness.KafkaOptions{NoAuthorizer: true}
)

const (
	manifestFile = "manifests/all.yaml"
	clusterFile  = "cluster.yaml"
	// marker is part of every password that a test gives to sluice. No output may hold it.
	marker = "s3cr3t-marker"
)

// fixture is one user's working folder, and the cluster that it points at.
type fixture struct {
	t     *testing.T
	kafka *harness.Kafka
	admin *harness.Admin
	// proxy carries all of sluice's requests, and none of admin's.
	proxy  *proxy.Proxy
	prefix string
	dir    string
	// env and stdin are given to each run.
	env   map[string]string
	stdin string
}

// newFixture makes t parallel, and points it at one broker as a superuser.
func newFixture(t *testing.T) *fixture {
	t.Helper()
	return newFixtureOn(t, oneBroker)
}

func newFixtureOn(t *testing.T, options harness.KafkaOptions) *fixture {
	t.Helper()
	t.Parallel()
	return fixtureOf(t, harness.SharedKafka(t, options))
}

func fixtureOf(t *testing.T, k *harness.Kafka) *fixture {
	t.Helper()
	f := &fixture{
		t: t, kafka: k, admin: k.Admin(t), proxy: k.Proxy(t, harness.Plaintext),
		prefix: harness.Prefix(t), dir: t.TempDir(), env: map[string]string{},
	}
	f.configure("")
	return f
}

// expand puts the prefix in place of each ~.
func (f *fixture) expand(text string) string { return strings.ReplaceAll(text, "~", f.prefix) }

// fold undoes expand.
func (f *fixture) fold(text string) string { return strings.ReplaceAll(text, f.prefix, "~") }

// write replaces a file in the working folder with these documents.
func (f *fixture) write(name string, documents ...string) {
	f.t.Helper()
	path := filepath.Join(f.dir, name)
	must(f.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(f.t, os.WriteFile(path, []byte(f.expand(strings.Join(documents, "---\n"))), 0o600))
}

// declare replaces the manifests.
func (f *fixture) declare(documents ...string) {
	f.t.Helper()
	f.write(manifestFile, documents...)
}

// configure rewrites the cluster file, with these fields beside the proxy's address.
func (f *fixture) configure(fields string) {
	f.t.Helper()
	f.write(clusterFile, cluster("test", f.proxy.Bootstrap(), fields))
}

// signIn makes sluice use the SCRAM listener, through a new proxy.
func (f *fixture) signIn(mechanism, user, password string) {
	f.t.Helper()
	f.proxy = f.kafka.Proxy(f.t, harness.SCRAM)
	f.env["KAFKA_USERNAME"], f.env["KAFKA_PASSWORD"] = user, password
	f.configure(scramAuth(mechanism))
}

func scramAuth(mechanism string) string {
	return "auth: {mechanism: " + mechanism + `, scram: {
		username: {valueFrom: {env: KAFKA_USERNAME}}, password: {valueFrom: {env: KAFKA_PASSWORD}}}}`
}

// actAs makes sluice a new user, User:~sluice, with only these ACLs.
func (f *fixture) actAs(acls ...string) {
	f.t.Helper()
	f.admin.CreateUser(f.expand("~sluice"), marker)
	if len(acls) > 0 {
		f.givenACLs(acls...)
	}
	f.signIn("SCRAM-SHA-512", "~sluice", marker)
}

// document returns a manifest of four lines, unless spec has several.
// spec is the inside of a YAML flow mapping.
func document(kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: gitops.monedula.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n",
		kind, name, strings.ReplaceAll(spec, "\t", " "))
}

func cluster(name, servers, fields string) string {
	return document("KafkaCluster", name, fmt.Sprintf("bootstrapServers: %q, %s", servers, fields))
}

// resource returns a manifest for the fixture's cluster.
func resource(kind, name, spec string) string {
	return document(kind, name, "clusterRef: {name: test}, "+spec)
}

func topic(name, spec string) string  { return resource("KafkaTopic", name, spec) }
func policy(name, spec string) string { return resource("KafkaAccessPolicy", name, spec) }

// rule returns a policy's rule on a literal topic.
func rule(principal, topic, operations string) string {
	return fmt.Sprintf("{principal: %q, resource: {type: topic, name: %q}, operations: [%s]}", principal, topic, operations)
}

var must = harness.Must

// wantSame compares two values. Empty and nil collections are the same.
func wantSame[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// wantText checks that text holds every part.
func wantText(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func mapped[From, To any](values []From, convert func(From) To) []To {
	out := make([]To, len(values))
	for i, v := range values {
		out[i] = convert(v)
	}
	return out
}
