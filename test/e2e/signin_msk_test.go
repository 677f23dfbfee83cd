package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sigv4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var mskIdentity = aws.Credentials{AccessKeyID: "AKIDEXAMPLE", SecretAccessKey: marker + "-key", SessionToken: marker + "+session/="}

const mskRegion = "eu-north-1"

// signedForMSK checks a sign-in as MSK does, with AWS's own signer.
func signedForMSK(payload []byte) bool {
	var got map[string]string
	if json.Unmarshal(payload, &got) != nil || got["version"] != "2020_10_22" || got["host"] != "127.0.0.1" {
		return false
	}
	at, err := time.Parse("20060102T150405Z", got["x-amz-date"])
	if err != nil || time.Since(at).Abs() > 15*time.Minute {
		return false
	}
	// It is only signed, never sent.
	req, _ := http.NewRequest(http.MethodGet, "kafka://"+got["host"]+"/?Action=kafka-cluster:Connect&X-Amz-Expires=900", nil)
	const emptyBody = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	signed, _, err := sigv4.NewSigner().PresignHTTP(context.Background(), mskIdentity, req, emptyBody, "kafka-cluster", mskRegion, at)
	if err != nil {
		return false
	}
	want, _ := req.URL.Parse(signed)
	for name, values := range want.Query() {
		if got[strings.ToLower(name)] != values[0] {
			return false
		}
	}
	return want.Query().Has("X-Amz-Signature")
}

// mskFixture has a fake broker that takes AWS_MSK_IAM. sluice gets only the variables
// in env, and its HOME is the working folder, so the credential chain can find nothing else.
type mskFixture struct {
	*signInFixture
	address  string
	accepted atomic.Int32
}

func newMSKFixture(t *testing.T) *mskFixture {
	f := &mskFixture{signInFixture: newSignInFixture(t)}
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.TLS(f.kafka.Authority.Issue("msk").ServerConfig()))
	must(t, err)
	t.Cleanup(broker.Close)
	broker.Control(func(req kmsg.Request) (kmsg.Response, error, bool) { //nolint:revive,staticcheck // the library's order
		broker.KeepControl()
		switch resp := req.ResponseKind().(type) {
		case *kmsg.SASLHandshakeResponse:
			if req.(*kmsg.SASLHandshakeRequest).Mechanism != "AWS_MSK_IAM" {
				resp.ErrorCode = kerr.UnsupportedSaslMechanism.Code
			}
			return resp, nil, true
		case *kmsg.SASLAuthenticateResponse:
			if payload := req.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes; signedForMSK(payload) {
				f.accepted.Add(1)
				resp.SASLAuthBytes = []byte(`{"version":"2020_10_22","request-id":"1"}`)
			} else {
				resp.ErrorCode, resp.ErrorMessage = kerr.SaslAuthenticationFailed.Code, new("Access denied: "+string(payload))
			}
			return resp, nil, true
		}
		return nil, nil, false
	})
	f.address = broker.ListenAddrs()[0]
	f.write(clusterFile, cluster("test", f.address, trustsBrokers+", auth: {mechanism: AWS_MSK_IAM}"))
	f.write("aws/config", "")
	f.write("aws/credentials", "")
	f.env = map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": "aws/config", "AWS_SHARED_CREDENTIALS_FILE": "aws/credentials", "AWS_REGION": mskRegion,
	}
	return f
}

func (f *mskFixture) useVariables() {
	f.env["AWS_ACCESS_KEY_ID"], f.env["AWS_SECRET_ACCESS_KEY"], f.env["AWS_SESSION_TOKEN"] = mskIdentity.AccessKeyID, mskIdentity.SecretAccessKey, mskIdentity.SessionToken
}

func (f *mskFixture) wantSignsIn(file string) {
	f.t.Helper()
	f.loudly("apply", "-c", file).want(exitOK, "Succeeded CreateTopic ~orders")
	if f.accepted.Load() == 0 {
		f.t.Error("the broker saw no valid signature")
	}
}

func TestMSKSignInFromVariables(t *testing.T) {
	f := newMSKFixture(t)
	f.loudly("diff", "-c", clusterFile).wantError(f.address, "no AWS credentials", "AWS_ACCESS_KEY_ID")

	f.useVariables()
	f.env["AWS_SECRET_ACCESS_KEY"] += "-old"
	f.loudly("diff", "-c", clusterFile).wantError(f.address, "AWS_MSK_IAM was refused")

	f.useVariables()
	f.env["AWS_REGION"] = "us-east-1"
	f.loudly("diff", "-c", clusterFile).wantError("AWS_MSK_IAM was refused", "region")
	delete(f.env, "AWS_REGION")
	f.loudly("diff", "-c", clusterFile).wantError("set AWS_REGION")

	f.env["AWS_REGION"] = mskRegion
	f.wantSignsIn(clusterFile)
}

func TestMSKSignInFromAProfile(t *testing.T) {
	f := newMSKFixture(t)
	f.write(propertiesFile, "bootstrap.servers="+f.address+`
security.protocol=SASL_SSL
ssl.truststore.location=ca.pem
sasl.mechanism=AWS_MSK_IAM
sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required awsProfileName="ci";
sasl.client.callback.handler.class=software.amazon.msk.auth.iam.IAMClientCallbackHandler
`)
	f.loudly("diff", "-c", propertiesFile).wantError(`no profile "ci"`)

	f.env["PATH"] = "/usr/bin:/bin"
	f.write("aws/config", "[profile ci]\ncredential_process = echo "+marker+"\n")
	f.loudly("diff", "-c", propertiesFile).wantError("credential_process failed")

	f.write("aws/config", "")
	f.write("aws/credentials", "[ci]\naws_access_key_id="+mskIdentity.AccessKeyID+
		"\naws_secret_access_key="+mskIdentity.SecretAccessKey+"\naws_session_token="+mskIdentity.SessionToken+"\n")
	f.wantSignsIn(propertiesFile)
}
