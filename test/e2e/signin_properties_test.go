package e2e

import (
	"crypto/tls"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/sluice-gitops/sluice/test/harness"
)

const (
	propertiesFile = "client.properties"
	jaasPackage    = "sasl.jaas.config=org.apache.kafka.common.security."
)

// properties writes the file. Its first line names the listener, so lines[0] is line 2.
func (f *signInFixture) properties(listener harness.Listener, lines ...string) {
	f.write(propertiesFile, "bootstrap.servers="+f.kafka.Bootstrap(listener)+"\n"+strings.Join(lines, "\n")+"\n")
}

// continued writes PEM as a value of several lines.
func continued(text string) string {
	return strings.ReplaceAll(strings.TrimSpace(text), "\n", " \\\n  ")
}

func (f *signInFixture) clientPair() tls.Certificate {
	pair, err := tls.X509KeyPair([]byte(f.client.PEM), []byte(f.client.KeyPEM))
	must(f.t, err)
	return pair
}

// encryptedKey returns the client's key under the marker.
func (f *signInFixture) encryptedKey() string {
	der, err := pkcs8.MarshalPrivateKey(f.clientPair().PrivateKey, []byte(marker), nil)
	must(f.t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: der}))
}

// keytoolStores makes trust.KIND, and key.KIND, which holds the authority too. In JKS the key has a password of its own.
func (f *signInFixture) keytoolStores(kind string) {
	pair := f.clientPair()
	seed, err := pkcs12.Modern.Encode(pair.PrivateKey, pair.Leaf, nil, marker)
	must(f.t, err)
	must(f.t, os.WriteFile(filepath.Join(f.dir, "seed.p12"), seed, 0o600))
	harness.Keytool(f.t, f.dir, "-importcert", "-file", "ca.pem", "-alias", "CA", "-keystore", "trust."+kind, "-storetype", kind, "-storepass", marker)
	trust, err := os.ReadFile(filepath.Join(f.dir, "trust."+kind))
	must(f.t, err)
	must(f.t, os.WriteFile(filepath.Join(f.dir, "key."+kind), trust, 0o600))
	harness.Keytool(f.t, f.dir, "-importkeystore", "-srckeystore", "seed.p12", "-srcstorepass", marker, "-srcalias", "1",
		"-destkeystore", "key."+kind, "-deststorepass", marker, "-destkeypass", marker+"-key")
}

func TestStoresFromKeytool(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"jks", "pkcs12"} {
		t.Run(kind, func(t *testing.T) {
			f := newSignInFixture(t)
			f.keytoolStores(kind)
			good := []string{
				"security.protocol=SSL", "ssl.truststore.location=trust." + kind, "ssl.truststore.password=" + marker,
				"ssl.keystore.location=key." + kind, "ssl.keystore.password=" + marker, "ssl.key.password=" + marker + "-key",
				"ssl.keystore.type=JKS", "ssl.truststore.type=PKCS12",
			}
			// A later line wins. It is line 10.
			with := func(line string) *result {
				f.properties(harness.MTLS, append(good, line)...)
				return f.loudly("diff", "-c", propertiesFile)
			}
			with("ssl.truststore.password=not-"+marker).wantError("client.properties:10 ssl.truststore.password", "does not open trust."+kind)
			with("ssl.keystore.password=not-"+marker).wantError("client.properties:10 ssl.keystore.password", "does not open key."+kind)
			with("ssl.keystore.password=").wantError("client.properties:10 ssl.keystore.password", "is required")
			with("ssl.keystore.location=trust."+kind).wantError("client.properties:10 ssl.keystore.location", "no private key")
			with("ssl.keystore.location=absent").wantError("client.properties:10 ssl.keystore.location", "no such file")
			with("ssl.keystore.location=" + clusterFile).wantError("not a JKS, PKCS#12 or PEM store")
			with("ssl.keystore.location=").wantError("needs a client certificate (ssl.keystore.location)")
			with("ssl.truststore.location=key." + kind).wantExit(exitOK)
			if kind == "jks" {
				with("ssl.key.password="+marker).wantError("client.properties:10 ssl.key.password", "does not open key.jks")
				with("ssl.truststore.password=").wantExit(exitOK)
			}
			f.properties(harness.MTLS, good...)
			f.wantApplies(propertiesFile)
		})
	}
}

func TestOnePropertiesFileServesKafkasToolAndSluice(t *testing.T) {
	f := newSignInFixture(t)
	harness.Keytool(t, f.dir, "-importcert", "-file", "ca.pem", "-keystore", "trust.jks", "-storepass", marker)
	f.admin.CreateUser(f.expand("~ci"), marker+`"; \ ${HOME} #é`)
	f.givenACLs("Allow User:~ci All topic:prefixed:~")
	f.properties(harness.SASLOverTLS,
		"# Kafka's own tools read this too.\r",
		"security.protocol : sasl_ssl\r",
		"sasl.mechanism SCRAM-SHA-512  \r",
		jaasPackage+"scram.ScramLoginModule required \\\r",
		"    username='~ci' /* from the vault */ \\\r",
		`    password="`+marker+`\\"; \\\\ ${HOME} #\u00e9";`,
		"ssl.truststore.location="+filepath.Join(f.dir, "trust.jks"), "ssl.truststore.password="+marker,
		"acks=all", "session.timeout.ms=45000", "client.dns.lookup=use_all_dns_ips")
	f.wantApplies(propertiesFile)
	listed := f.kafka.RunOn(t, harness.SASLOverTLS, harness.TopicsTool, "--list", "--command-config", filepath.Join(f.dir, propertiesFile))
	wantText(t, "the topics that Kafka's tool lists", f.fold(listed), "~orders")
}

func TestPropertiesSignIn(t *testing.T) {
	t.Parallel()
	const trust = "ssl.truststore.location=ca.pem"
	for name, configure := range map[string]func(*signInFixture){
		"inline PEM": func(f *signInFixture) {
			f.properties(harness.MTLS, "security.protocol=SSL", "ssl.truststore.certificates="+continued(f.kafka.Authority.PEM),
				"ssl.keystore.key="+continued(f.client.KeyPEM), "ssl.keystore.certificate.chain="+strings.ReplaceAll(f.client.PEM, "\n", `\n`))
		},
		"encrypted PEM": func(f *signInFixture) {
			f.write("both.pem", "\uFEFF"+strings.ReplaceAll(f.encryptedKey()+f.client.PEM, "\n", "\r\n"))
			f.properties(harness.MTLS, "security.protocol=SSL", trust, "ssl.keystore.location=both.pem", "ssl.key.password="+marker)
		},
		"PLAIN": func(f *signInFixture) {
			f.properties(harness.SASLOverTLS, "security.protocol=SASL_SSL", trust, "sasl.mechanism=PLAIN",
				jaasPackage+`plain.PlainLoginModule required username=admin password="`+harness.AdminPassword+`";`)
		},
		"OAuth": func(f *signInFixture) {
			f.startTokens(harness.TokenOptions{})
			f.properties(harness.OAuth, "security.protocol=SASL_PLAINTEXT", "sasl.mechanism=OAUTHBEARER",
				"sasl.oauthbearer.token.endpoint.url="+f.tokens.URL,
				"sasl.login.callback.handler.class=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler",
				jaasPackage+`oauthbearer.OAuthBearerLoginModule required clientId="admin" clientSecret="`+f.env["CLIENT_SECRET"]+`" \`,
				`  extension_logicalCluster="lkc-1" ssl.truststore.location="token-ca.pem";`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newSignInFixture(t)
			configure(f)
			f.wantApplies(propertiesFile)
		})
	}
}

func TestWithoutAHostNameCheckTheAuthorityStillCounts(t *testing.T) {
	f := newSignInFixture(t)
	lines := []string{"bootstrap.servers=" + f.underOtherName(harness.TLS), "security.protocol=SSL", "ssl.truststore.location=ca.pem"}
	f.properties(harness.TLS, lines...)
	f.loudly("diff", "-c", propertiesFile).wantError("not for the host name localhost")
	f.properties(harness.TLS, append(lines, "ssl.endpoint.identification.algorithm=")...)
	f.loudly("diff", "-c", propertiesFile).wantExit(exitOK)
	f.write("ca.pem", harness.NewAuthority("stranger").PEM)
	f.loudly("diff", "-c", propertiesFile).wantError("is not trusted: put that authority in ssl.truststore.location")
}

func TestPropertiesStandForTheOneClusterThatIsNamed(t *testing.T) {
	f := newSignInFixture(t)
	const file = "admin.conf"
	f.write(file, "\uFEFFbootstrap.servers=PLAINTEXT://"+f.proxy.Bootstrap()+"\r\n")
	f.loudly("validate", "-c", file).wantExit(exitOK)
	wantSame(t, "cluster", f.loudly("diff", "-c", file).wantExit(exitOK).Cluster, "test")
	f.loudly("diff", "-c", file, "-c", clusterFile).wantError("pass no other -c")

	f.write("manifests/other.yaml", document("KafkaTopic", "~other", "clusterRef: {name: default}, partitions: 1"))
	for _, command := range []string{"validate", "apply"} {
		f.loudly(command, "-c", file).wantError("default", "test", "choose one with --cluster")
	}
	f.loudly("apply", "-c", file, "--cluster", "default").want(exitOK, "Succeeded CreateTopic ~other")

	f.write(file, "bootstrap.servers="+f.proxy.Bootstrap()+"\nsecurity.protocl=SSL\n")
	f.loudly("apply", "-c", file, "--cluster", "test").wantError(file+":2 security.protocl", `"security.protocol"`)
	wantSame(t, "requests", f.proxy.Count(), 0)
}
