package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

// Fields of a KafkaCluster, on the files and variables of newSignInFixture.
const (
	trustsBrokers = "tls: {enabled: true, caCert: {valueFrom: {file: ca.pem}}}"
	showsCert     = `tls: {enabled: true, caCert: {valueFrom: {file: ca.pem}},
		clientCert: {valueFrom: {file: client.pem}}, clientKey: {valueFrom: {file: client.key}}}, auth: {mechanism: mTLS}`
)

func byPassword(mechanism string) string {
	return trustsBrokers + ", auth: {mechanism: " + mechanism +
		", scram: {username: {valueFrom: {inline: " + harness.AdminUser + "}}, password: {valueFrom: {env: PASSWORD}}}}"
}

// signInFixture declares one topic, and has all that it takes to sign in as a superuser.
type signInFixture struct {
	*fixture
	client *harness.Certificate
	tokens *harness.TokenEndpoint
}

func newSignInFixture(t *testing.T) *signInFixture {
	f := &signInFixture{fixture: newFixture(t)}
	f.declare(topic("~orders", "partitions: 1"))
	f.write("ca.pem", f.kafka.Authority.PEM)
	f.useCertificate(f.kafka.Authority.Issue(harness.AdminUser))
	f.env["PASSWORD"], f.env["CLIENT_SECRET"] = harness.AdminPassword, marker+"+/&"
	return f
}

func (f *signInFixture) useCertificate(c *harness.Certificate) {
	f.client = c
	f.write("client.pem", c.PEM)
	f.write("client.key", c.KeyPEM)
}

func (f *signInFixture) startTokens(options harness.TokenOptions) {
	options.Secret = f.env["CLIENT_SECRET"]
	f.tokens = harness.NewTokenEndpoint(f.t, options)
	f.write("token-ca.pem", f.tokens.Authority.PEM)
}

// byToken starts a token endpoint, and returns the fields that use it.
func (f *signInFixture) byToken(options harness.TokenOptions) string {
	f.startTokens(options)
	return fmt.Sprintf(`auth: {mechanism: OAUTHBEARER, oauth: {tokenEndpoint: %q, tokenEndpointCA: {valueFrom: {file: token-ca.pem}},
		scope: kafka admin, clientId: {valueFrom: {inline: %s}}, clientSecret: {valueFrom: {env: CLIENT_SECRET}}}}`, f.tokens.URL, harness.AdminUser)
}

func (f *signInFixture) on(listener harness.Listener, fields string) {
	f.write(clusterFile, cluster("test", f.kafka.Bootstrap(listener), fields))
}

// underOtherName returns a listener's address with a host name that its certificate lacks.
func (f *signInFixture) underOtherName(listener harness.Listener) string {
	return strings.Replace(f.kafka.Bootstrap(listener), "127.0.0.1", "localhost", 1)
}

// loudly runs a command with all logging, and checks that it shows no secret.
func (f *signInFixture) loudly(args ...string) *result {
	f.t.Helper()
	r := f.sluice(append(args, "-f", "manifests", "-o", "json", "--log-level=debug")...)
	secrets := []string{harness.AdminPassword, strings.Split(f.client.KeyPEM, "\n")[2]}
	if f.tokens != nil {
		secrets = append(secrets, mapped(f.tokens.Issued(), func(t harness.Token) string { return t.Value })...)
	}
	for _, secret := range secrets {
		if strings.Contains(r.stdout+r.stderr, secret) {
			f.t.Errorf("a secret is shown by %s", r)
		}
	}
	return r
}

func (f *signInFixture) wantApplies(file string) {
	f.t.Helper()
	f.loudly("apply", "-c", file).want(exitOK, "Succeeded CreateTopic ~orders")
	f.wantTopics("~orders")
}

func TestEverySignInApplies(t *testing.T) {
	t.Parallel()
	for name, configure := range map[string]func(*signInFixture){
		"TLS":            func(f *signInFixture) { f.on(harness.TLS, trustsBrokers) },
		"unverified TLS": func(f *signInFixture) { f.on(harness.TLS, "tls: {enabled: true, insecureSkipVerify: true}") },
		"mTLS":           func(f *signInFixture) { f.on(harness.MTLS, showsCert) },
		"PLAIN":          func(f *signInFixture) { f.on(harness.SASLOverTLS, byPassword("PLAIN")) },
		"SCRAM over TLS": func(f *signInFixture) { f.on(harness.SASLOverTLS, byPassword("SCRAM-SHA-512")) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newSignInFixture(t)
			configure(f)
			f.wantApplies(clusterFile)
		})
	}
}

func TestOneTokenServesAllConnections(t *testing.T) {
	f := newSignInFixture(t)
	f.on(harness.OAuth, f.byToken(harness.TokenOptions{}))
	f.wantApplies(clusterFile)
	wantSame(t, "scopes of the tokens", mapped(f.tokens.Issued(), func(t harness.Token) string { return t.Scope }), []string{"kafka admin"})
}

func TestACertificatesPrincipalIsSpeltAsByTheBroker(t *testing.T) {
	f := newSignInFixture(t)
	f.useCertificate(f.kafka.Authority.Issue(f.expand("~ci")))
	f.on(harness.MTLS, showsCert)
	wantText(t, "the output", f.diff().wantExit(exitError).stdout, "User:CN=~ci,O=sluice lacks the right")
	f.givenACLs("Allow User:CN=~ci,O=sluice All topic:prefixed:~")
	f.wantApplies(clusterFile)
}

func TestAFailedSignInNamesItsCauseAndPlace(t *testing.T) {
	t.Parallel()
	stranger := harness.NewAuthority("stranger")
	// Each case returns what the error must hold.
	for name, spoil := range map[string]func(*signInFixture) []string{
		"wrong authority": func(f *signInFixture) []string {
			f.write("ca.pem", stranger.PEM)
			f.on(harness.TLS, trustsBrokers)
			return []string{f.kafka.Bootstrap(harness.TLS), `"CN=broker authority", which is not trusted`, "tls.caCert"}
		},
		"a key as authority": func(f *signInFixture) []string {
			f.write("ca.pem", f.client.KeyPEM)
			f.on(harness.TLS, trustsBrokers)
			return []string{clusterFile + ":4 spec.tls.caCert", "no readable PEM certificate"}
		},
		"wrong host name": func(f *signInFixture) []string {
			f.write(clusterFile, cluster("test", f.underOtherName(harness.TLS), trustsBrokers))
			return []string{"not for the host name localhost", `"127.0.0.1"`}
		},
		"no client certificate": func(f *signInFixture) []string {
			f.on(harness.MTLS, trustsBrokers)
			return []string{f.kafka.Bootstrap(harness.MTLS), "needs a client certificate (tls.clientCert)"}
		},
		"a stranger's client certificate": func(f *signInFixture) []string {
			f.useCertificate(stranger.Issue(harness.AdminUser))
			f.on(harness.MTLS, showsCert)
			return []string{f.kafka.Bootstrap(harness.MTLS), `trusts "CN=stranger"`, "tls.clientCert"}
		},
		"expired client certificate": func(f *signInFixture) []string {
			f.useCertificate(f.kafka.Authority.IssueUntil(harness.AdminUser, time.Now().Add(-time.Hour)))
			f.on(harness.MTLS, showsCert)
			return []string{clusterFile + ":5 spec.tls.clientCert", "expired on"}
		},
		"mismatched key": func(f *signInFixture) []string {
			f.write("client.pem", f.kafka.Authority.Issue("other").PEM)
			f.on(harness.MTLS, showsCert)
			return []string{clusterFile + ":5 spec.tls.clientKey", "is not the key of", "CN=other"}
		},
		"TLS to a plaintext port": func(f *signInFixture) []string {
			f.on(harness.Plaintext, trustsBrokers)
			return []string{f.kafka.Bootstrap(harness.Plaintext), "does not answer in TLS"}
		},
		"plaintext to a TLS port": func(f *signInFixture) []string {
			f.on(harness.TLS, "")
			return []string{f.kafka.Bootstrap(harness.TLS), "needs TLS", "tls.enabled"}
		},
		"TLS without the sign-in": func(f *signInFixture) []string {
			f.on(harness.SASLOverTLS, trustsBrokers)
			return []string{"needs a sign-in (auth.mechanism)"}
		},
		"wrong password": func(f *signInFixture) []string {
			f.env["PASSWORD"] = marker
			f.on(harness.SASLOverTLS, byPassword("PLAIN"))
			return []string{"sign-in as User:admin with PLAIN was refused"}
		},
		"mechanism not offered": func(f *signInFixture) []string {
			f.on(harness.SASLOverTLS, byPassword("SCRAM-SHA-256"))
			return []string{"does not offer SCRAM-SHA-256"}
		},
		"wrong client secret": func(f *signInFixture) []string {
			f.on(harness.OAuth, f.byToken(harness.TokenOptions{}))
			f.env["CLIENT_SECRET"] = marker
			return []string{f.tokens.URL, "401 Unauthorized (invalid_client)"}
		},
		"the brokers' authority for the token endpoint": func(f *signInFixture) []string {
			f.on(harness.OAuth, f.byToken(harness.TokenOptions{}))
			f.write("token-ca.pem", f.kafka.Authority.PEM)
			return []string{f.tokens.URL, `"CN=token authority", which is not trusted`, "auth.oauth.tokenEndpointCA"}
		},
		"token for another audience": func(f *signInFixture) []string {
			f.on(harness.OAuth, f.byToken(harness.TokenOptions{Audience: "elsewhere"}))
			return []string{f.kafka.Bootstrap(harness.OAuth), "refused a new token", "audience"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newSignInFixture(t)
			want := spoil(f)
			f.loudly("apply", "-c", clusterFile).wantError(want...)
			f.wantTopics()
		})
	}
}

func TestARunOutlivesItsToken(t *testing.T) {
	t.Parallel()
	for name, then := range map[string]proxy.Action{"the connection drops": proxy.Drop(), "the connection stays": proxy.Forward()} {
		t.Run(name, func(t *testing.T) {
			f := newSignInFixture(t)
			f.proxy = f.kafka.Proxy(t, harness.OAuth)
			// On a slow machine a short token may expire before its first use. The next try's lasts longer.
			for life, held := 3*time.Second, false; !held; life *= 2 {
				f.configure(f.byToken(harness.TokenOptions{Life: func(n int) time.Duration {
					if n > 1 {
						return time.Hour
					}
					return life
				}}))
				var once sync.Once
				expired := make(chan struct{})
				remove := proxy.Intercept(f.proxy, func(*kmsg.MetadataRequest) proxy.Action {
					action := proxy.Forward()
					once.Do(func() {
						time.Sleep(time.Until(f.tokens.Issued()[0].Expires))
						action = then
						close(expired)
					})
					return action
				})
				r := f.loudly("apply", "-c", clusterFile, "--timeout=5m")
				remove()
				select {
				case <-expired:
					held = true
					r.want(exitOK, "Succeeded CreateTopic ~orders")
				default:
					if life > time.Minute {
						t.Fatalf("no sign-in by %s", r)
					}
				}
			}
			// A connection that is refused with the old token just after the renewal causes one more.
			if n := len(f.tokens.Issued()); n != 2 && n != 3 {
				t.Errorf("%d tokens were issued, want one renewal or two", n)
			}
			f.wantTopics("~orders")
		})
	}
}
