package cli

import (
	"errors"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/manifest"
)

// values reads what one manifest refers to.
type values struct {
	manifest manifest.Source
	cluster  *clusterDoc // nil without one
offline bool
}

func (v values) Schema(ref api.Ref) (string, error) { return manifest.Resolve(ref, v.manifest) }

func (v values) Password(u *api.KafkaUser) (string, error) {
	from := u.Spec.Password.ValueFrom
	if from == nil {
		return "", errors.New("generate works only in the operator; use valueFrom with env or file")
	}
	at := v.manifest
	if v.cluster != nil {
		at = v.cluster.Source
	}
	return manifest.Resolve(api.Ref{ValueFrom: *from}, at)
}
