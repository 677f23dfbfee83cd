package operator

import (
	"fmt"
	"slices"

	"github.com/sluice-gitops/sluice/test/fakes/mds"
)

// withMDS starts a fake MDS, and returns the KafkaCluster's field for it.
func (f *fixture) withMDS(backends string) (server *mds.Server, field string) {
	server = mds.Start(f.t, mds.Options{})
	return server, fmt.Sprintf("authorization: {accessBackends: [%s], mds: {endpoint: %q, clusters: %s}}", backends, server.URL, mds.Clusters)
}

// givenACLs creates ACLs by hand, written as "Allow User:~app Read topic:literal:~orders".
func (f *fixture) givenACLs(acls ...string) {
	f.t.Helper()
	f.admin.CreateACLs(mapped(acls, f.expand)...)
}

// wantTopics checks all of the test's topics.
func (f *fixture) wantTopics(names ...string) {
	f.t.Helper()
	f.wantLines("topics", f.admin.Topics(f.prefix), names...)
}

// wantACLs checks all of the test's ACLs.
func (f *fixture) wantACLs(acls ...string) {
	f.t.Helper()
	f.wantLines("ACLs", f.admin.ACLs(f.prefix), acls...)
}

// wantLines compares texts, in any order.
func (f *fixture) wantLines(what string, got []string, want ...string) {
	f.t.Helper()
	wantSame(f.t, what, slices.Sorted(slices.Values(mapped(got, f.fold))), slices.Sorted(slices.Values(want)))
}

// wantNoWrites checks that the operator has sent Kafka no write since the proxy's last Reset.
func (f *fixture) wantNoWrites() {
	f.t.Helper()
	wantSame(f.t, "writes to Kafka", f.proxy.Writes(), nil)
}
