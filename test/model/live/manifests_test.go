package live

import (
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/test/model"
)

const clusterName = "test"

// cluster returns the KafkaCluster that leads through the wire.
func (w *wire) cluster(safety api.Safety) *unstructured.Unstructured {
	safety.Principal = model.Self
	c := &api.KafkaCluster{Spec: api.ClusterSpec{BootstrapServers: w.proxy.Bootstrap(), Safety: &safety}}
	c.Name = clusterName
	return w.object(api.KindCluster, c)
}

// manifest completes a resource. An invalid one gets a mistake that the CRDs let through.
func (e *estate) manifest(d model.Declared, password api.ValueSource) *unstructured.Unstructured {
	r := d.Manifest.DeepCopyObject().(api.Resource)
	r.Common().ClusterRef.Name = clusterName
	switch r := r.(type) {
	case *api.KafkaTopic:
		// Server-side apply makes null of a map that it empties.
		if access := r.Spec.Access; !access.Exclusive && len(access.Producers) == 0 {
			r.Spec.Access = nil
		}
		if d.Invalid {
			r.Spec.Config = map[string]api.ConfigValue{"segment.ms": "soon"}
		}
	case *api.KafkaAccessPolicy:
		if d.Invalid {
			r.Spec.Rules = append(r.Spec.Rules, r.Spec.Rules[0])
			r.Spec.Rules[0].Principal = "untyped"
		}
	case *api.KafkaQuota:
		if d.Invalid {
			r.Spec.Limits = api.LimitsOf(map[api.Limit]float64{api.ConnectionCreationRate: 1})
		}
	case *api.KafkaUser:
		if r.Spec.Password.ValueFrom = &password; d.Invalid {
			r.Spec.Password.Generate = &api.Generate{}
		}
	}
	return e.object(r.ResourceKind(), r)
}

// object puts the prefix before each name of a topic or a user.
func (e *estate) object(kind api.Kind, typed any) *unstructured.Unstructured {
	names := []string{`"User:`, `"User:` + e.prefix, `"username":"`, `"username":"` + e.prefix}
	for _, name := range model.TopicNames {
		names = append(names, `"`+name+`"`, `"`+e.prefix+name+`"`)
	}
	data, err := json.Marshal(typed)
	must(e.t, err)
	u := &unstructured.Unstructured{}
	must(e.t, json.Unmarshal([]byte(strings.NewReplacer(names...).Replace(string(data))), &u.Object))
	u.SetGroupVersionKind(api.GroupVersion.WithKind(string(kind)))
	return u
}
