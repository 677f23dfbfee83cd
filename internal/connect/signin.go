package connect

import (
	"github.com/twmb/franz-go/pkg/sasl/scram"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/kafka"
)

const anonymous = "User:ANONYMOUS"

func (r *resolution) signIn(config *kafka.Config, auth *api.ClusterAuth) {
	if auth == nil || auth.Mechanism == "" || auth.Mechanism == api.AuthNone {
		config.Principal = anonymous
		return
	}
	login := scram.Auth{
		User: r.value("spec.auth.scram.username", auth.SCRAM.Username),
		Pass: r.value("spec.auth.scram.password", auth.SCRAM.Password),
	}
	config.Principal, config.SASL = "User:"+login.User, login.AsSha512Mechanism()
	if auth.Mechanism == api.AuthSCRAMSHA256 {
		config.SASL = login.AsSha256Mechanism()
	}
}
