package confluent_test

import (
	"strings"
	"testing"

	"github.com/sluice-gitops/sluice/test/fakes/confluent"
	"github.com/sluice-gitops/sluice/test/harness"
)

// The steps follow each other on one registry. Each is documented behaviour of Confluent's.
func TestTheContract(t *testing.T) {
	admin := harness.NewRegistryAdmin(t, confluent.Start(t).URL)
	avro := func(text string) harness.Schema { return harness.Schema{Text: text} }
	level := func(name string) map[string]string { return map[string]string{"compatibility": name} }
	referrer := harness.Schema{Text: `["null", "M"]`, References: []harness.SchemaReference{{Name: "M", Subject: "s", Version: -1}}}
	for _, step := range []struct {
		request string
		body    any
		status  int
		reply   string
	}{
		{"GET /subjects", nil, 200, "[]"},
		{"GET /nowhere", nil, 404, `"error_code":404,`},
		{"GET /config", nil, 200, `{"compatibilityLevel":"BACKWARD"}`},
		{"GET /config/s", nil, 404, "40408"},
		{"GET /config/s?defaultToGlobal=true", nil, 200, "BACKWARD"},
		{"POST /subjects/s", avro(`"int"`), 404, "40401"},
		{"POST /compatibility/subjects/s/versions", avro(`"int"`), 200, `"is_compatible":true`},
		{"POST /subjects/r/versions", referrer, 422, "42201"},
		{"POST /subjects/s/versions", avro("{"), 422, "42201"},
		{"POST /subjects/s/versions", avro(` "int" `), 200, `{"id":1}`},
		{"POST /subjects/s", avro(`"long"`), 404, "40403"},
		{"POST /subjects/s/versions", avro(`"long"`), 200, `{"id":2}`},
		{"POST /subjects/s/versions", avro(`"int"`), 200, `{"id":1}`},
		{"GET /subjects/s/versions", nil, 200, "[1,2]"},
		{"POST /subjects/s", avro(`"int"`), 200, `{"subject":"s","version":1,"id":1,"schema":"\"int\""}`},
		{"GET /subjects/s/versions/3", nil, 404, "40402"},
		{"POST /subjects/s/versions", avro(`"string"`), 409, "40901"},
		{"POST /compatibility/subjects/s/versions", avro(`"string"`), 200, `{"is_compatible":false}`},
		{"POST /compatibility/subjects/s/versions?verbose=true", avro(`"string"`), 200, `"messages":[`},
		{"PUT /config/s", level("SIDEWAYS"), 422, "42203"},
		{"PUT /config/s", level("NONE"), 200, `{"compatibility":"NONE"}`},
		{"POST /subjects/r/versions", referrer, 200, `{"id":3}`},
		{"GET /subjects/r/versions/latest", nil, 200, `"subject":"s","version":2}`},
		{"DELETE /subjects/s", nil, 422, "42206"},
		{"DELETE /subjects/r", nil, 200, "[1]"},
		{"DELETE /subjects/s", nil, 200, "[1,2]"},
		{"DELETE /subjects/s", nil, 404, "40404"},
		{"GET /config/s", nil, 404, "40408"},
		{"POST /subjects/s/versions", avro(`"int"`), 200, `{"id":1}`},
		{"GET /subjects/s/versions", nil, 200, "[3]"},
		{"POST /subjects/a%2Fb/versions", avro(`"int"`), 200, `{"id":1}`},
		{"GET /subjects", nil, 200, `["a/b","s"]`},
	} {
		method, path, _ := strings.Cut(step.request, " ")
		if status, reply := admin.Call(method, path, step.body); status != step.status || !strings.Contains(reply, step.reply) {
			t.Fatalf("%s %v: got %d %s, want %d with %s", step.request, step.body, status, reply, step.status, step.reply)
		}
	}
}
