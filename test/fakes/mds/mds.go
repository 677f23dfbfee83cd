// Package mds is a contract fake of Confluent's Metadata Service, written from its
// published API. It shares no code with sluice's client.
package mds

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The IDs of the clusters. Like MDS, the fake takes any other ID as another scope.
const (
	KafkaID          = "kafka-id"
	SchemaRegistryID = "registry-id"
	ConnectID        = "connect-id"
	KsqlID           = "ksql-id"
)

// Clusters is those IDs, as the YAML of a KafkaCluster's authorization.mds.clusters.
const Clusters = "{kafkaCluster: " + KafkaID + ", schemaRegistryCluster: " + SchemaRegistryID +
	", connectCluster: " + ConnectID + ", ksqlCluster: " + KsqlID + "}"

// Options describe a server. The zero value speaks plain HTTP and asks for no sign-in.
type Options struct {
	// Username and Password are asked for as basic sign-in, and Token as a bearer token.
	Username, Password, Token string
	// TLS makes it speak HTTPS, and then ClientCertificate makes it ask for one.
	TLS, ClientCertificate bool
	// Groups maps a user to its groups, as principals.
	Groups map[string][]string
	// ClusterRoles and ResourceRoles add to the predefined ones.
	ClusterRoles, ResourceRoles []string
}

// Server is a running fake.
type Server struct {
	// URL is the endpoint.
	URL string
	// What a client needs for TLS, as PEM.
	CACert, ClientCert, ClientKey string

	t       testing.TB
	options Options
	server  *httptest.Server
	// scopeTypes has Cluster or Resource for each role.
	scopeTypes map[string]string
	stopping   chan struct{}

	mu       sync.Mutex
	bindings map[binding]bool
	// emptied are resource roles that have lost their last resource, and still list their holder.
	emptied  map[holding]bool
	requests []Request
	faults   []*fault
}

// holding is a principal's role in a scope.
type holding struct{ principal, role, scope string }

// binding has a zero pattern for a cluster role.
type binding struct {
	holding
	pattern
}

// Start runs a fake on loopback until the test ends.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	s := &Server{
		t: t, options: options, stopping: make(chan struct{}),
		scopeTypes: map[string]string{}, bindings: map[binding]bool{}, emptied: map[holding]bool{},
	}
	for _, role := range append([]string{"SystemAdmin", "ClusterAdmin", "UserAdmin", "SecurityAdmin", "Operator", "AuditAdmin"}, options.ClusterRoles...) {
		s.scopeTypes[role] = onCluster
	}
	for _, role := range append([]string{"ResourceOwner", "DeveloperRead", "DeveloperWrite", "DeveloperManage"}, options.ResourceRoles...) {
		s.scopeTypes[role] = onResources
	}
	s.server = httptest.NewUnstartedServer(s.guard(s.routes()))
	s.server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError) // refused handshakes are expected
	if !options.TLS {
		s.server.Start()
	} else if err := s.startTLS(); err != nil {
		t.Fatal(err)
	}
	s.URL = s.server.URL
	t.Cleanup(func() {
		close(s.stopping)
		s.server.Close()
	})
	return s
}

// Bindings returns all bindings, sorted, as scope, role, principal and pattern:
//
//	kafka SystemAdmin Group:ops
//	schema-registry DeveloperRead User:alice on Subject:PREFIXED:orders-
func (s *Server) Bindings() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var lines []string
	for b := range s.bindings {
		line := b.scope + " " + b.role + " " + b.principal
		if b.pattern != (pattern{}) {
			line += " on " + b.ResourceType + ":" + b.PatternType + ":" + b.Name
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

var bindingText = regexp.MustCompile(`^(kafka|schema-registry|connect|ksql) (\S+) ((?:User|Group):.+?)(?: on (\w+):(LITERAL|PREFIXED):(.+))?$`)

// Bind adds bindings, written as [Server.Bindings] returns them. It takes any resource type.
func (s *Server) Bind(lines ...string) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, line := range lines {
		m := bindingText.FindStringSubmatch(line)
		if m == nil || s.scopeTypes[m[2]] == "" || (s.scopeTypes[m[2]] == onCluster) != (m[4] == "") {
			s.t.Fatalf("bad binding %q: write it like %q", line, "kafka DeveloperRead User:alice on Topic:LITERAL:orders")
		}
		s.bindings[binding{holding{m[3], m[2], m[1]}, pattern{m[4], m[6], m[5]}}] = true
	}
}

// Request is a call that reached the fake.
type Request struct {
	Method string
	// Path is unescaped, and lacks /security/1.0.
	Path string
}

func (r Request) String() string { return r.Method + " " + r.Path }

// Writes reports whether the call can change bindings.
func (r Request) Writes() bool {
	return r.Method != http.MethodGet && strings.HasPrefix(r.Path, "/principals/") && !strings.HasSuffix(r.Path, "/resources")
}

// TakeRequests returns the calls since it was last called, in order.
func (s *Server) TakeRequests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}
