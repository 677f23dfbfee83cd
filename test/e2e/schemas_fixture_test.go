package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sluice-gitops/sluice/test/fakes/confluent"
	"github.com/sluice-gitops/sluice/test/harness"
)

// schemaFixture is a fixture whose cluster has a schema registry.
type schemaFixture struct {
	*fixture
	endpoint string
	registry *harness.RegistryAdmin
	// fake is nil on Apicurio.
	fake *confluent.Registry
	// global is the registry's global level.
	global string
}

// onBothRegistries runs a scenario on real Apicurio, and on the fake of Confluent's registry.
func onBothRegistries(t *testing.T, scenario func(*schemaFixture)) {
	t.Parallel()
	t.Run("apicurio", func(t *testing.T) { scenario(onApicurio(t)) })
	t.Run("confluent", func(t *testing.T) { scenario(onConfluentFake(t)) })
}

func onApicurio(t *testing.T) *schemaFixture {
	f := &schemaFixture{fixture: newFixture(t), global: "NONE"}
	url := harness.SharedRegistry(t).URL
	f.useRegistry(url, url)
	return f
}

func onConfluentFake(t *testing.T) *schemaFixture {
	f := &schemaFixture{fixture: newFixture(t), fake: confluent.Start(t), global: "BACKWARD"}
	f.useRegistry(f.fake.URL, f.fake.Direct)
	return f
}

func (f *schemaFixture) useRegistry(endpoint, direct string) {
	f.endpoint, f.registry = endpoint, harness.NewRegistryAdmin(f.t, direct)
	f.configure(fmt.Sprintf("schemaRegistry: {endpoint: %q}", endpoint))
}

func (f *schemaFixture) latest(subject string) harness.Schema {
	f.t.Helper()
	return f.registry.Latest(f.expand(subject))
}

func (f *schemaFixture) givenAvro(subject, text string) {
	f.t.Helper()
	f.registry.Register(f.expand(subject), harness.Schema{Text: f.expand(text)})
}

// wantVersion checks the number of a subject's latest version, and that its text holds every part.
func (f *schemaFixture) wantVersion(subject string, number int, parts ...string) {
	f.t.Helper()
	latest := f.latest(subject)
	wantSame(f.t, "the latest version of "+subject, latest.Version, number)
	wantText(f.t, "the schema of "+subject, latest.Text, parts...)
}

func (f *schemaFixture) wantLevel(subject, level string) {
	f.t.Helper()
	wantSame(f.t, "the level of "+subject, f.registry.Level(f.expand(subject)), level)
}

// schemaTopic returns the topic ~name with these fields under spec.schema.
func schemaTopic(name, fields string) string {
	return topic("~"+name, "partitions: 1, schema: {"+fields+"}")
}

// avroTopic is a schemaTopic whose values have this Avro schema.
func avroTopic(name, text, fields string) string {
	return schemaTopic(name, "format: AVRO, valueSchema: "+inlineSchema(text)+", "+fields)
}

func inlineSchema(text string) string { return fmt.Sprintf("{valueFrom: {inline: %q}}", text) }

// avroRecord returns a record in the namespace shop.
func avroRecord(name string, fields ...string) string {
	return fmt.Sprintf(`{"type": "record", "name": %q, "namespace": "shop", "fields": [%s]}`, name, strings.Join(fields, ", "))
}

const (
	avroID       = `{"name": "id", "type": "string"}`
	avroOptional = `{"name": "note", "type": "string", "default": ""}`
	avroRequired = `{"name": "total", "type": "long"}`
)
