package cli

import (
	"errors"
	"slices"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/cli/properties"
	"github.com/sluice-gitops/sluice/internal/core/compile"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/kinds/connector"
	"github.com/sluice-gitops/sluice/internal/manifest"
	"github.com/sluice-gitops/sluice/internal/text/diag"
)

// values reads what one manifest refers to.
type values struct {
	manifest  *manifest.Source
	namespace string
	cluster   *clusterDoc // nil without one
	// properties is set where the cluster is that of a client.properties.
	properties *properties.File
	// offline is set where nothing will be planned, so that the operator's sources are no fault.
	offline bool
}

func (v values) Schema(ref api.Ref) (string, error) {
	switch from := ref.ValueFrom; {
	case from.SecretKeyRef != nil && v.offline:
		return "", compile.ErrElsewhere
	case from.ConfigMapKeyRef != nil:
		text, err := manifest.ResolveConfigMap(*from.ConfigMapKeyRef, v.namespace, *v.manifest)
		if v.offline && errors.Is(err, manifest.ErrNoSuchConfigMap) {
			return "", compile.ErrElsewhere
		}
		return text, err
	}
	return manifest.ResolveSchema(ref, *v.manifest)
}

func (v values) FileName(file string) string { return v.manifest.Path(file) }

func (v values) Password(u *api.KafkaUser) (string, error) {
	from := u.Spec.Password.ValueFrom
	if from == nil {
		return "", errors.New("generate works only in the operator; use valueFrom with env or file")
	}
	var cluster *manifest.Source
	if v.cluster != nil {
		cluster = &v.cluster.Source
	}
	return manifest.ResolvePassword(api.Ref{ValueFrom: *from}, *v.manifest, cluster)
}

// ConnectorSecret implements connector.SecretValues. A file is found as a password's is.
func (v values) ConnectorSecret(ref api.Ref) (func() (string, error), error) {
	if v.cluster == nil {
		return func() (string, error) { return manifest.ResolvePassword(ref, *v.manifest, nil) }, nil
	}
	own := v.cluster.Object.Spec.Refs()
	if v.properties != nil {
		own = v.properties.Sources
	}
	from := ref.ValueFrom
	sameVariable := func(other api.Ref) bool { return strings.EqualFold(other.ValueFrom.Env, from.Env) }
	if from.Env != "" && slices.ContainsFunc(own, sameVariable) || from.File != "" && v.cluster.Uses(from.File, own) {
		return nil, connector.ErrClusterSource
	}
	return func() (string, error) { return manifest.ResolvePassword(ref, *v.manifest, &v.cluster.Source) }, nil
}

// warnOfOperatorPassword says in advance what apply would find out only on reading the password.
func (l *loading) warnOfOperatorPassword(r api.Resource, owner *state.Owner) {
	u := api.UserOf(r)
	if u == nil || u.Spec.Password == (api.Password{}) || l.offline || owner.Absent || owner.Skipped || owner.Mode != api.Enforce {
		return
	}
	if from := u.Spec.Password.ValueFrom; from == nil || from.SecretKeyRef != nil {
		l.problems = append(l.problems, owner.Problem(diag.Warning, "spec.password", "only the operator has this password, so apply cannot write the user; use env or file"))
	}
}
