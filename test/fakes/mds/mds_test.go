package mds_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/sluice-gitops/sluice/test/fakes/mds"
)

// The fake is only evidence if it refuses what MDS refuses, and inherits what MDS inherits.
func TestContract(t *testing.T) {
	s := mds.Start(t, mds.Options{Groups: map[string][]string{"User:a": {"Group:g"}}})
	s.Bind("kafka SystemAdmin Group:g", "kafka DeveloperRead Group:g on Topic:LITERAL:t")
	const (
		json  = "application/json"
		kafka = `{"clusters":{"kafka-cluster":"kafka-id"}}`
	)
	grant := func(pattern string) string { return `{"scope":` + kafka + `,"resourcePatterns":[` + pattern + `]}` }
	for _, c := range []struct {
		method, path, contentType, body string
		status                          int
		reply                           string
	}{
		{"POST", "/lookup/principals/User:a/roleNames", json, kafka, 200, `["DeveloperRead","SystemAdmin"]`},
		{"POST", "/lookup/principal/User:a/resources", json, kafka, 200, `{"Group:g":{"DeveloperRead":[{"resourceType":"Topic"`},
		{"POST", "/principals/User:a/roles/DeveloperRead/resources", json, kafka, 200, `[]`},
		{"POST", "/lookup/role/SystemAdmin", json, kafka, 200, `["Group:g"]`},
		{"POST", "/lookup/role/SystemAdmin", json, `{"clusters":{"kafka-cluster":"other"}}`, 200, `[]`},
		{"POST", "/lookup/role/SystemAdmin", json, `{"clusters":{"connect-cluster":"connect-id"}}`, 400, "scope"},
		{"POST", "/lookup/role/Nothing", json, kafka, 400, "role"},
		{"DELETE", "/principals/User:a/roles/SystemAdmin", "", kafka, 415, ""},
		{"DELETE", "/principals/User:a%2Fb/roles/SystemAdmin", json, kafka, 204, ""},
		{"DELETE", "/principals/User:a/b/roles/SystemAdmin", json, kafka, 404, ""},
		{"GET", "/principals/User:a/roles/SystemAdmin", json, kafka, 405, ""},
		{"POST", "/principals/a/roles/SystemAdmin", json, kafka, 400, "principal"},
		{"POST", "/principals/User:a/roles/DeveloperRead", json, kafka, 400, "resources"},
		{"POST", "/principals/User:a/roles/DeveloperRead/bindings", json, kafka, 400, "body"},
		{"POST", "/principals/User:a/roles/DeveloperRead/bindings", json, grant(`{"resourceType":"Topic","name":"t","patternType":"literal"}`), 400, "pattern"},
		{"POST", "/principals/User:a/roles/DeveloperRead/bindings", json, grant(`{"resourceType":"Subject","name":"t","patternType":"LITERAL"}`), 400, "pattern"},
	} {
		req, err := http.NewRequestWithContext(t.Context(), c.method, s.URL+"/security/1.0"+c.path, strings.NewReader(c.body))
		if err != nil {
			t.Fatal(err)
		}
		req.Header.Set("Content-Type", c.contentType)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		reply, err := io.ReadAll(resp.Body)
		resp.Body.Close()
		if err != nil || resp.StatusCode != c.status || !strings.Contains(string(reply), c.reply) {
			t.Errorf("%s %s %s: got %d %s %v, want %d %s", c.method, c.path, c.body, resp.StatusCode, reply, err, c.status, c.reply)
		}
	}
}
