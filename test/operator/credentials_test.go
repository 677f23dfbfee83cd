package operator

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/test/fakes/confluent"
	"github.com/sluice-gitops/sluice/test/fakes/mds"
	"github.com/sluice-gitops/sluice/test/harness"
)

func TestClusterCredentialsFollowTheirSecret(t *testing.T) {
	f := newIdleFixture(t, setup{})
	prod := cluster("test", f.kafka.Bootstrap(harness.SCRAM), scramAuth(inSecret("name"), inSecret("password")))
	first, second := topic("~first", "partitions: 1"), topic("~second", "partitions: 1")
	f.apply(prod, first, secretWith("name", harness.AdminUser))
	f.start()
	f.waitFor(prod, "Authenticated=False/CredentialsUnreadable", "spec.auth.scram.password", "does not exist")
	f.waitFor(first, "Ready=False/ClusterNotReady", "does not exist")

	f.apply(object("v1", "Secret", "password", "stringData: {other: x}"))
	f.waitFor(prod, "Ready=False/CredentialsUnreadable", `"value"`)

	f.apply(secretWith("password", harness.AdminPassword))
	f.waitFor(prod, "Authenticated=True")
	f.waitReady(prod, first)

	f.apply(secretWith("password", "wrong"))
	f.waitFor(prod, "Authenticated=False/SignInRefused")
	f.waitFor(prod, "ClusterReachable=True")
	f.apply(second)
	f.waitFor(second, "Ready=False/Unreadable")
	f.wantTopics("~first")

	f.apply(secretWith("password", harness.AdminPassword))
	f.waitReady(prod, first, second)
	f.wantTopics("~first", "~second")
}

func TestClusterCertificatesFollowTheirSecrets(t *testing.T) {
	f := newIdleFixture(t, setup{})
	own := f.kafka.Authority.Issue(harness.AdminUser)
	prod := cluster("test", f.kafka.Bootstrap(harness.MTLS), fmt.Sprintf(
		"auth: {mechanism: mTLS}, tls: {enabled: true, caCert: %s, clientCert: %s, clientKey: %s}", inSecret("ca"), inSecret("cert"), inSecret("key")))
	orders := topic("~orders", "partitions: 1")
	f.apply(secretWith("ca", harness.NewAuthority("other").PEM), secretWith("cert", own.PEM), secretWith("key", own.KeyPEM), prod, orders)
	f.start()
	f.waitFor(prod, "Ready=False", "certificate")
	f.wantTopics()

	f.apply(secretWith("ca", f.kafka.Authority.PEM))
	f.waitReady(prod, orders)
	f.wantTopics("~orders")
}

func TestEnvAndFileAreRefused(t *testing.T) {
	f := newIdleFixture(t, setup{})
	registry := confluent.Start(t)
	file := filepath.Join(t.TempDir(), "value")
	must(t, os.WriteFile(file, []byte(`"string"`), 0o600))
	f.apply(f.cluster(registryAt(registry.URL)))
	f.start()

	// Both could be read, if the operator tried.
	for name, ref := range map[string]string{"env": "{valueFrom: {env: HOME}}", "file": fmt.Sprintf("{valueFrom: {file: %q}}", file)} {
		for _, m := range []manifest{
			cluster(name, f.kafka.Bootstrap(harness.SCRAM), scramAuth(inlined(harness.AdminUser), ref)),
			user("~"+name, "password: "+ref),
			avroTopic("~"+name, ref),
		} {
			f.apply(m)
			f.waitFor(m, "Ready=False", "only in the CLI", "secretKeyRef")
			f.waitFor(m, "Stalled=True")
		}
		wantSame(t, "credentials", f.admin.Credentials(f.expand("~"+name)), nil)
		wantSame(t, "version", harness.NewRegistryAdmin(t, registry.Direct).Latest(f.expand("~"+name+"-value")).Version, 0)
	}
}

func TestNoSecretIsShown(t *testing.T) {
	const marker = "Marker0fASecret"
	f := newIdleFixture(t, setup{})
	registry, roles := confluent.Start(t), mds.Start(t, mds.Options{Token: "another"})
	registry.Inject(confluent.Refuse(40101, "no such password: "+marker))
	ref := inSecret("marker")
	// Applied like this, a Secret has its data in an annotation too.
	f.kube.Kubectl(t, f.yaml(secretWith("marker", marker)), "apply", "-f", "-")
	f.apply(f.cluster(fmt.Sprintf(`schemaRegistry: {endpoint: %q, auth: {type: basic, username: %s, password: %s}},
		authorization: {mds: {endpoint: %q, auth: {type: bearer, token: %[3]s}, clusters: %[5]s}}`,
		registry.URL, inlined("sluice"), ref, roles.URL, mds.Clusters)))
	f.start(resyncOften)

	generated := user("~generated", "password: {generate: {}}")
	f.converge(user("~given", "password: "+ref), generated)
	failing := []manifest{
		cluster("refused", f.kafka.Bootstrap(harness.SCRAM), scramAuth(inlined(harness.AdminUser), ref)),
		cluster("not-pem", f.kafka.Bootstrap(harness.MTLS), fmt.Sprintf("tls: {enabled: true, caCert: %s, clientCert: %[1]s, clientKey: %[1]s}", ref)),
		avroTopic("~refused", inlined(`"string"`)),
		roleBinding("refused", `principal: "User:~a", role: Operator, scope: {type: kafka}`),
	}
	for _, format := range []string{"AVRO", "JSON", "PROTOBUF"} {
		failing = append(failing, avroTopic("~not-"+strings.ToLower(format), ref).edit("AVRO", format))
	}
	f.apply(failing...)
	for _, m := range failing {
		f.eventually(func() error { return same(m.String(), f.read(m).Status.Phase, api.PhaseError) })
		f.eventually(func() error { return holds(strings.Join(f.events(m), "\n"), "Warning") })
	}
	f.waitResyncs(1)

	shown := f.operator.Log() + f.kube.Kubectl(t, "", "get", "-n", f.namespace, "-o", "json",
		"events,kafkaclusters,kafkatopics,kafkausers,kafkarolebindings")
	must(t, holds(shown, `"level":"DEBUG"`, "SignInRefused", "appliedPasswordRef"))
	encode := func(s string) string { return base64.RawStdEncoding.EncodeToString([]byte(s)) }
	for _, secret := range []string{marker, encode(marker), encode("sluice:" + marker), f.generatedPassword(generated)} {
		for line := range strings.Lines(shown) {
			if strings.Contains(line, secret) {
				t.Errorf("a secret shows in: %s", line)
				break
			}
		}
	}
}
