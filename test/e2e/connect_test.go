package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

func TestNoBrokerIsAnErrorThatNamesTheAddress(t *testing.T) {
	f := newFixture(t)
	address := closedPort(t)
	f.write(clusterFile, cluster("test", address, ""))
	f.declare(topic("~orders", "partitions: 1, "+inMode("ObserveOnly")))
	for _, command := range []string{"diff", "verify", "apply"} {
		f.run(command).wantError(address, "refused")
	}
}

func TestAMuteBrokerIsGivenUpOn(t *testing.T) {
	f := newFixture(t)
	f.declare(topic("~orders", "partitions: 1"))
	proxy.Intercept(f.proxy, func(kmsg.Request) proxy.Action { return proxy.Mute() })
	f.apply("--timeout=500ms").wantError(f.proxy.Bootstrap(), "no answer within 500ms")
}

func TestABrokerThatFallsSilentLeavesThingsUnknown(t *testing.T) {
	f := newFixture(t)
	f.declare(policy("~app", "rules: ["+rule("User:~app", "~orders", "Read")+"]"))
	proxy.Intercept(f.proxy, func(*kmsg.DescribeACLsRequest) proxy.Action { return proxy.Mute() })
	f.apply(shortWait).want(exitError).wantUnknown("~app", f.proxy.Bootstrap(), "no answer within").wantNoWrites()
}

func TestABadFirstSeedIsPassedOver(t *testing.T) {
	t.Parallel()
	for name, seed := range map[string]func(*fixture) string{
		"dead": func(f *fixture) string { return closedPort(f.t) },
		"mute": func(f *fixture) string {
			mute := f.kafka.Proxy(f.t, harness.Plaintext)
			proxy.Intercept(mute, func(kmsg.Request) proxy.Action { return proxy.Mute() })
			return mute.Bootstrap()
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.write(clusterFile, cluster("test", seed(f)+", "+f.proxy.Bootstrap(), ""))
			changes := f.givenOneOfEachWrite("")
			f.apply(allGates...).want(exitOK, each("Succeeded", changes...)...)
			f.wantEachWriteMade()
		})
	}
}

func TestSCRAMSignIn(t *testing.T) {
	t.Parallel()
	for _, mechanism := range []string{"SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			f := newFixture(t)
			f.declare(topic("~orders", "partitions: 1"))
			f.signIn(mechanism, harness.AdminUser, "wrong-"+marker)
			f.apply().wantError("User:"+harness.AdminUser, mechanism, f.proxy.Bootstrap())

			f.signIn(mechanism, harness.AdminUser, harness.AdminPassword)
			f.apply().want(exitOK, "Succeeded CreateTopic ~orders")
			wantSame(t, "mechanism", proxy.Requests[*kmsg.SASLHandshakeRequest](f.proxy)[0].Mechanism, mechanism)
			f.wantTopics("~orders")
		})
	}
}

func TestAPasswordFileIsReadBesideTheClusterFile(t *testing.T) {
	f := newFixture(t)
	f.write("clusters/password", harness.AdminPassword+"\r\n")
	f.write("clusters/test.yaml", cluster("test", f.kafka.Bootstrap(harness.SCRAM), `auth: {mechanism: SCRAM-SHA-512, scram: {
		username: {valueFrom: {inline: `+harness.AdminUser+`}}, password: {valueFrom: {file: password}}}}`))
	f.declare(topic("~orders", "partitions: 1"))
	f.sluice("apply", "-f", "manifests", "-c", "clusters").wantExit(exitOK)
	f.wantTopics("~orders")
}

func TestAnUnsetPasswordVariableIsNamedBeforeConnecting(t *testing.T) {
	f := newFixture(t)
	f.declare(topic("~orders", "partitions: 1"))
	f.signIn("SCRAM-SHA-512", harness.AdminUser, "")
	delete(f.env, "KAFKA_PASSWORD")
	f.apply().wantError(clusterFile+":5", "KAFKA_PASSWORD")
	wantSame(t, "requests", f.proxy.Count(), 0)
}

func TestTheWrongListenerIsExplained(t *testing.T) {
	f := newFixture(t)
	f.declare(topic("~orders", "partitions: 1"))
	f.write(clusterFile, cluster("test", f.kafka.Bootstrap(harness.SCRAM), ""))
	f.diff().wantError(f.kafka.Bootstrap(harness.SCRAM), "sign-in")

	f.write(clusterFile, cluster("test", f.proxy.Bootstrap(), `auth: {mechanism: SCRAM-SHA-512, scram: {
		username: {valueFrom: {inline: app}}, password: {valueFrom: {inline: `+marker+`}}}}`))
	f.diff().wantError(f.proxy.Bootstrap(), "auth.mechanism")
}

// neededRights are all that it takes to plan and apply topics and ACLs.
var neededRights = each("Allow User:~sluice",
	"Create topic:prefixed:~", "Alter topic:prefixed:~", "AlterConfigs topic:prefixed:~", "Alter cluster:literal:kafka-cluster")

func TestApplyNeedsNoSuperuser(t *testing.T) {
	f := newFixture(t)
	f.actAs(neededRights...)
	changes := f.givenOneOfEachWrite("")
	f.apply(allGates...).want(exitOK, each("Succeeded", changes...)...)
	f.wantEachWriteMade()
}

func TestPlanningNeedsOnlyRightsToDescribe(t *testing.T) {
	f := newFixture(t)
	f.actAs(each("Allow User:~sluice", "Describe topic:prefixed:~", "DescribeConfigs topic:prefixed:~", "Describe cluster:literal:kafka-cluster")...)
	changes := f.givenOneOfEachWrite("")
	f.apply("--dry-run", "--allow-destructive", "--prune").want(exitOK, each("Succeeded", changes...)...)
	f.verify().wantExit(exitDrift)
}

func TestAMissingRightIsNamed(t *testing.T) {
	t.Parallel()
	const onCluster = "cluster:literal:kafka-cluster"
	for _, tc := range []struct{ operation, resource, named string }{
		{"Describe", "topic:literal:~old", "topic ~old"},
		{"DescribeConfigs", "topic:literal:~old", "topic ~old"},
		{"AlterConfigs", "topic:literal:~old", "topic ~old"},
		{"Alter", "topic:literal:~old", "topic ~old"},
		{"Create", "topic:literal:~new", "topic ~new"},
		{"Describe", onCluster, "the cluster"},
		{"Alter", onCluster, "the cluster"},
	} {
		t.Run(tc.operation+" on "+tc.named, func(t *testing.T) {
			f := newFixture(t)
			f.actAs(neededRights...)
			denial := "Deny User:~sluice " + tc.operation + " " + tc.resource
			f.givenACLs(denial)
			f.givenOneOfEachWrite("")

			r := f.apply(allGates...).wantExit(exitError)
			wantText(t, "the output", r.stdout, fmt.Sprintf("User:~sluice lacks the right %s on %s", tc.operation, tc.named))
			if r.Summary["Succeeded"] == 0 {
				t.Errorf("the rest did not run: %s", r)
			}

			f.admin.DeleteACLs(f.expand(denial))
			f.apply(allGates...).wantExit(exitOK)
			f.wantEachWriteMade()
		})
	}
}

func TestNoPasswordIsShownAtAnyFailure(t *testing.T) {
	t.Parallel()
	inline := func(f *fixture, password string) {
		f.configure("auth: {mechanism: SCRAM-SHA-512, scram: {username: {valueFrom: {inline: ~sluice}}, password: " + password + "}}")
	}
	for name, fail := range map[string]func(*fixture){
		"no rights":      func(*fixture) {},
		"wrong password": func(f *fixture) { f.env["KAFKA_PASSWORD"] = marker + "-2" },
		"odd password":   func(f *fixture) { f.env["KAFKA_PASSWORD"] = marker + "\a\u00a0" },
		"dropped sign-in": func(f *fixture) {
			proxy.Intercept(f.proxy, func(*kmsg.SASLAuthenticateRequest) proxy.Action { return proxy.Drop() })
		},
		"refused writes": func(f *fixture) {
			f.givenACLs(neededRights...)
			f.answerAll(kerr.PolicyViolation.Code, writeKeys...)
		},
		"inline password":    func(f *fixture) { inline(f, "{valueFrom: {inline: "+marker+"}}") },
		"bare password":      func(f *fixture) { inline(f, marker) },
		"bare source":        func(f *fixture) { inline(f, "{valueFrom: "+marker+"}") },
		"misspelt source":    func(f *fixture) { inline(f, "{valueFrom: {inlin: "+marker+"}}") },
		"password like YAML": func(f *fixture) { inline(f, "{valueFrom: {inline: *"+marker+"}}") },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.actAs()
			f.declare(topic("~orders", "partitions: 1, access: {producers: [{principal: User:~app}]}"))
			fail(f)
			// Every run looks for the marker.
			for _, command := range []string{"validate", "diff", "verify"} {
				f.run(command, "--log-level=debug")
			}
			for _, format := range []string{"human", "yaml"} {
				r := f.apply("--log-level=debug", "-o", format).wantExit(exitError)
				if strings.TrimSpace(r.stderr) == "" {
					t.Errorf("nothing is logged by %s", r)
				}
			}
		})
	}
}
