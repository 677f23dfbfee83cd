// Package webhook refuses at admission what the controller would refuse in a status.
//
// It is a courtesy, not a guard: it reads a cache that can lag, and the controller checks everything again.
package webhook

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/compile"
	"github.com/sluice-gitops/sluice/internal/diag"
	"github.com/sluice-gitops/sluice/internal/operator/resources"
	"github.com/sluice-gitops/sluice/internal/state"
	"github.com/sluice-gitops/sluice/internal/validate"
)

// Setup serves the webhook at /validate. The resolver's index must be in the manager's cache.
func Setup(ctx context.Context, mgr manager.Manager, resolver resources.Resolver) error {
	// A replica that is not the leader runs no controller to start this informer.
	if _, err := mgr.GetCache().GetInformer(ctx, &api.KafkaCluster{}); err != nil {
		return err
	}
	server := mgr.GetWebhookServer()
	server.Register("/validate", &admission.Webhook{Handler: &validator{
		decoder: serializer.NewCodecFactory(mgr.GetScheme()).UniversalDeserializer(), cache: mgr.GetCache(), resolver: resolver,
	}})
	return mgr.AddReadyzCheck("webhook", server.StartedChecker())
}

type validator struct {
	decoder  runtime.Decoder
	cache    client.Reader
	resolver resources.Resolver
}

func (v *validator) Handle(ctx context.Context, req admission.Request) admission.Response {
	if req.Operation != admissionv1.Create && req.Operation != admissionv1.Update {
		return admission.Allowed("")
	}
	object, err := v.decode(req.Object)
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	// Finalizers, approvals and the way out of a deletion must always get through.
	if object.GetDeletionTimestamp() != nil {
		return admission.Allowed("")
	}
	if old, err := v.decode(req.OldObject); req.Operation == admissionv1.Update && err == nil && old.GetGeneration() == object.GetGeneration() {
		return admission.Allowed("")
	}

	var problems diag.Problems
	switch o := object.(type) {
	case *api.KafkaCluster:
		problems = validate.Cluster(o)
	case api.Resource:
		view, err := v.resolver.Cached(ctx, v.cache, v.resolver.ClusterOf(o))
		if err != nil {
			return admission.Errored(http.StatusServiceUnavailable, err)
		}
		problems = review(o, view)
	}
	response := admission.Allowed("")
	if err := problems.Err(); err != nil {
		response = admission.Denied(err.Error())
	}
	for _, warning := range problems.Of(diag.Warning) {
		response.Warnings = append(response.Warnings, warning.String())
	}
	return response
}

func (v *validator) decode(raw runtime.RawExtension) (client.Object, error) {
	decoded, err := runtime.Decode(v.decoder, raw.Raw)
	if object, ok := decoded.(client.Object); ok {
		return object, nil
	}
	return nil, errors.Join(errors.New("not one of sluice's kinds"), err)
}

// review checks r by itself, against its cluster's tenancy, and against the resources that are there already.
func review(r api.Resource, view resources.View) diag.Problems {
	c := compile.Compiler{Values: unread{}}
	if view.Cluster != nil {
		c.Cluster = view.Cluster.Spec
	}
	problems := slices.Concat(validate.Resource(r), validate.Tenancy(c.Cluster.Tenancy, r))
	if problems.Err() != nil {
		return problems
	}

	owner := compile.NewOwner(r)
	added := false
	add := func() {
		problems = append(problems, c.Add(r, owner)...)
		problems, added = append(problems, c.SubjectTenancy(owner)...), true
	}
	slices.SortStableFunc(view.Resources, func(a, b api.Resource) int {
		return a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time)
	})
	for _, other := range view.Resources {
		switch {
		case state.IDOf(other) == owner.ResourceID:
			add() // in its own place, so that the older of two duplicates can still be edited
		case other.GetDeletionTimestamp() == nil && validate.Tenancy(c.Cluster.Tenancy, other).Err() == nil:
			c.Add(other, compile.NewOwner(other))
		}
	}
	if !added {
		add()
	}

	for _, clash := range compile.Duplicates(&c.Claims) {
		if clash.Second.Owner == owner {
			problems = append(problems, owner.Problem(diag.Error, clash.Second.Field, fmt.Sprintf("%s is already declared by %s", clash.What, clash.First)))
		}
	}
	for _, clash := range compile.Conflicts(&c.Claims) {
		for _, party := range []compile.Party{clash.First, clash.Second} {
			if party.Owner == owner {
				problems = append(problems, owner.Problem(diag.Error, party.Field, fmt.Sprintf("%s declares %q and %s denies the same: remove one of the two", clash.Second, clash.What, clash.First)))
				break
			}
		}
	}
	return problems
}

// unread resolves only what stands in the resource: a ConfigMap may well be applied after it.
type unread struct{}

func (unread) Schema(ref api.Ref) (string, error) {
	if ref.ValueFrom.Inline == "" {
		return "", compile.ErrElsewhere
	}
	return ref.ValueFrom.Inline, nil
}

func (unread) Password(*api.KafkaUser) (string, error) { return "", compile.ErrElsewhere }
