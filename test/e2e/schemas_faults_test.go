package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/sluice-gitops/sluice/test/fakes/confluent"
	"github.com/sluice-gitops/sluice/test/harness"
)

func TestAWrongRegistryPathIsNotAbsence(t *testing.T) {
	onBothRegistries(t, func(f *schemaFixture) {
		f.declare(avroTopic("orders", `"string"`, ""))
		f.configure(fmt.Sprintf("schemaRegistry: {endpoint: %q}", f.endpoint+"/wrong"))
		f.apply().want(exitError, "Succeeded CreateTopic ~orders").wantUnknown("~orders", "check the path")
		f.configure("")
		f.verify().want(exitError).wantUnknown("~orders", "spec.schemaRegistry")
	})
}

func TestARegistryInTroubleMakesOnlyItsSubjectsUnknown(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]confluent.Fault{
		"throttled": confluent.Throttle(60), "unavailable": confluent.Unavailable(), "down": confluent.Down(), "mute": confluent.Mute(),
	} {
		t.Run(name, func(t *testing.T) {
			f := onConfluentFake(t)
			f.declare(avroTopic("orders", `"string"`, "compatibility: FULL"))
			f.fake.Inject(fault)
			f.diff("--timeout", "4s").want(exitError, "Succeeded CreateTopic ~orders").wantUnknown("~orders", "schema registry")
		})
	}
}

func TestABusyRegistryIsWaitedFor(t *testing.T) {
	f := onConfluentFake(t)
	f.declare(avroTopic("orders", `"string"`, ""))
	f.fake.Inject(confluent.Throttle(1).Times(1))
	f.diff().want(exitOK, "Succeeded CreateTopic ~orders", "Succeeded RegisterSchema ~orders-value")
	f.fake.Inject(confluent.Unavailable().Times(2).On("/versions"))
	f.apply().wantExit(exitOK)
	f.wantVersion("~orders-value", 1)
}

func TestRegistrySignIn(t *testing.T) {
	f := onConfluentFake(t)
	f.fake.RequireLogin("ci", marker)
	f.configure(fmt.Sprintf(`schemaRegistry: {endpoint: %q, auth: {type: basic,
		username: {valueFrom: {inline: ci}}, password: {valueFrom: {env: REGISTRY_PASSWORD}}}}`, f.endpoint))
	f.declare(avroTopic("orders", `"string"`, ""))
	f.env["REGISTRY_PASSWORD"] = marker + "-wrong"
	f.apply("--log-level", "debug").want(exitError, "Succeeded CreateTopic ~orders").wantUnknown("~orders", "401")
	f.env["REGISTRY_PASSWORD"] = marker
	f.apply("--log-level", "debug").want(exitOK, "Succeeded RegisterSchema ~orders-value")
}

func TestSubjectsAtRestCostOneReadEach(t *testing.T) {
	f := onConfluentFake(t)
	f.givenAvro("~undeclared", `"int"`)
	f.declare(avroTopic("a", avroRecord("A", avroID), ""), avroTopic("b", avroRecord("B", avroID), "compatibility: FULL"))
	f.apply().wantExit(exitOK)
	f.fake.TakeRequests()
	f.apply().want(exitOK)
	wantLines(t, "requests", mapped(f.fake.TakeRequests(), f.fold),
		[]string{"GET /subjects/~a-value/versions/latest", "GET /subjects/~b-value/versions/latest", "GET /config/~b-value"})
}

func TestNothingIsRegisteredOnAFailedLevelOrReference(t *testing.T) {
	f := onConfluentFake(t)
	f.givenAvro("~money-value", avroRecord("Money", avroID))
	f.declare(
		avroTopic("money", avroRecord("Money", avroID, avroOptional), "compatibility: FULL"),
		avroTopic("orders", avroRecord("Order", `{"name": "price", "type": "Money"}`), "valueReferences: [{name: shop.Money, subject: ~money-value}]"),
	)
	f.fake.Inject(confluent.Refuse(42205, "Subject is in read-only mode").On(f.expand("PUT /config/~money-value")))
	r := f.apply().wantExit(exitError)
	wantText(t, "the level's error", r.change("Failed RaiseSchemaCompatibility").Error, "read-only mode")
	wantText(t, "the schema's error", r.change("Skipped RegisterSchema ~money-value").Error, "level was not set")
	wantText(t, "the referrer's error", r.change("RegisterSchema ~orders-value").Error, "~money-value", "not registered")
	f.wantVersion("~money-value", 1)
	f.wantVersion("~orders-value", 0)

	f.fake.Inject(nil)
	f.apply().wantExit(exitOK)
	f.wantAtRest()
}

func TestAFirstLevelBelowTheGlobalOneIsALowering(t *testing.T) {
	f := onConfluentFake(t)
	f.declare(avroTopic("orders", `"string"`, "compatibility: NONE"))
	f.apply().want(exitBlocked, "Succeeded CreateTopic ~orders", "Succeeded RegisterSchema ~orders-value",
		"Blocked LowerSchemaCompatibility ~orders-value compatibility: BACKWARD -> NONE")
	f.wantLevel("~orders-value", "")

	// An older server leaves it to the client to read the global level, and here that is forbidden.
	f.declare(avroTopic("orders", `"string"`, "compatibility: FULL"))
	f.fake.Inject(func(w http.ResponseWriter, req *http.Request) bool {
		return confluent.Refuse(40401, "Subject not found").On(f.expand("/config/~orders-value"))(w, req) ||
			confluent.Refuse(40301, "User is denied operation").On("GET /config")(w, req)
	})
	blocked := f.apply().want(exitBlocked, "Blocked LowerSchemaCompatibility ~orders-value compatibility:  -> FULL").change("Lower")
	wantText(t, "warnings", strings.Join(blocked.Warnings, "\n"), "global compatibility level cannot be read")
}

// These need an Apicurio that no other test uses.
func TestApicurioAlone(t *testing.T) {
	f := &schemaFixture{fixture: newFixture(t)}
	own, err := harness.StartRegistry(t.Context())
	must(t, err)
	t.Cleanup(own.Stop)
	f.useRegistry(own.URL, own.URL)
	wantGlobalLevelAsBaseline(f)

	// It locks up under concurrent registrations.
	var many []string
	for i := range 12 {
		name := fmt.Sprint("many", i)
		many = append(many, avroTopic(name, avroRecord(name+"Value"), "keySchema: "+inlineSchema(avroRecord(name+"Key"))))
	}
	f.declare(many...)
	wantSame(t, "outcomes", f.apply().wantExit(exitOK).Summary, map[string]int{"Succeeded": 3 * len(many)})
}

// Apicurio reports NONE for a subject to which it applies its global level.
func wantGlobalLevelAsBaseline(f *schemaFixture) {
	f.registry.SetLevel("", "FULL")
	f.givenAvro("~old-value", `"string"`)

	declare := func(level string) {
		f.declare(avroTopic("old", `"string"`, "compatibility: "+level), schemaTopic("new", "format: AVRO, compatibility: "+level))
	}
	lowerings := func(status, level string) []string {
		return each(status+" LowerSchemaCompatibility", "~old-value compatibility: FULL -> "+level, "~new-value compatibility: FULL -> "+level)
	}
	declare("FULL")
	f.apply().want(exitOK, each("Succeeded CreateTopic", "~old", "~new")...)
	declare("NONE")
	f.apply("--allow-destructive").want(exitError, lowerings("Unsupported", "NONE")...)
	declare("BACKWARD")
	f.apply().want(exitBlocked, lowerings("Blocked", "BACKWARD")...)
	f.apply("--allow-destructive").want(exitOK, lowerings("Succeeded", "BACKWARD")...)
	f.wantAtRest()
}
