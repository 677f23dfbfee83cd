package validate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/diag"
	"github.com/sluice-gitops/sluice/internal/suggest"
)

// Tenancy returns an error for each thing that r declares and t does not allow its namespace.
// A nil t allows everything. A namespace that several rules match has the prefixes of them all.
func Tenancy(t *api.Tenancy, r api.Resource) diag.Problems {
	if t == nil {
		return nil
	}
	tn, confined := newTenant(t, r.GetNamespace())
	if len(t.AllowedNamespaces) > 0 && !slices.ContainsFunc(t.AllowedNamespaces, tn.matches) {
		tn.errorf("metadata.namespace", "namespace %q may not use this cluster; its tenancy allows %s", tn.namespace, suggest.Either(t.AllowedNamespaces))
		return tn.problems
	}
	if confined {
		tn.resource(r)
	}
	return tn.problems
}

// SubjectTenancy returns an error at field if t does not allow the namespace to write the subject.
func SubjectTenancy(t *api.Tenancy, namespace, field, subject string) diag.Problems {
	if t == nil {
		return nil
	}
	tn, confined := newTenant(t, namespace)
	if confined {
		tn.name(field, subjectType, subject)
	}
	return tn.problems
}

// Prefixes returns the prefixes that a namespace is confined to, or nil if it is not confined.
func Prefixes(t *api.Tenancy, namespace string) []string {
	if t != nil {
		if tn, confined := newTenant(t, namespace); confined {
			return append([]string{}, tn.prefixes...)
		}
	}
	return nil
}

// subjectType is what a registry's subject is called beside Kafka's resource types.
const subjectType api.ResourceType = "subject"

func newTenant(t *api.Tenancy, namespace string) (tn tenant, confined bool) {
	tn.namespace = cmp.Or(namespace, metav1.NamespaceDefault)
	for _, rule := range t.TopicPrefixes {
		// A broken glob confines everyone, so that a slip never lifts a limit.
		matched := slices.ContainsFunc(rule.Namespaces, tn.matches)
		confined = confined || matched || slices.ContainsFunc(rule.Namespaces, isBrokenGlob)
		if matched {
			tn.prefixes = append(tn.prefixes, rule.Prefixes...)
		}
		if matched && rule.AllowTransactionalIDs {
			tn.transactionalPrefixes = append(tn.transactionalPrefixes, rule.Prefixes...)
		}
	}
	return tn, confined
}

// tenant is a namespace with the prefixes that it may use.
type tenant struct {
	checker
	namespace             string
	prefixes              []string
	transactionalPrefixes []string
}

func (t *tenant) matches(glob string) bool {
	matched, err := path.Match(glob, t.namespace)
	return err == nil && matched
}

func isBrokenGlob(glob string) bool {
	_, err := path.Match(glob, "")
	return err != nil || glob == ""
}

func (t *tenant) resource(r api.Resource) {
	switch r := r.(type) {
	case *api.KafkaTopic:
		t.name(topicNameField(r), api.ResourceTopic, r.TopicName())
		if r.Spec.Access != nil {
			t.clients(r.Spec.Access)
		}
	case *api.KafkaAccessPolicy:
		for i, rule := range r.Spec.Rules {
			t.name(IndexPath("spec.rules", i)+".resource.name", rule.Resource.Type, rule.Resource.Name)
		}
	case *api.KafkaRoleBinding:
		t.roleBindingNames(r)
	case *api.KafkaUser:
		if r.Spec.RevokeAll {
			t.errorf("spec.revokeAll", "namespace %q is confined to prefixes, which cannot limit revokeAll; remove it", t.namespace)
		}
	case *api.KafkaQuota:
		// Like a user, it names no topic or group, so only allowedNamespaces limits it.
	default:
		t.errorf("kind", "namespace %q is confined to prefixes, which cannot limit a %s", t.namespace, r.ResourceKind())
	}
}

func (t *tenant) clients(access *api.TopicAccess) {
	for i, p := range access.Producers {
		if p.TransactionalID != nil {
			t.name(IndexPath("spec.access.producers", i)+".transactionalId.name", api.ResourceTransactionalID, p.TransactionalID.Name)
		}
	}
	for i, c := range access.Consumers {
		t.name(IndexPath("spec.access.consumers", i)+".group", api.ResourceGroup, c.Group)
	}
}

// name checks a literal name or a prefix: either stays inside a prefix that it starts with.
func (t *tenant) name(field string, typ api.ResourceType, name string) {
	var prefixes []string
	advice := ""
	switch typ {
	case api.ResourceTopic, api.ResourceGroup, subjectType:
		prefixes = t.prefixes
	case api.ResourceTransactionalID:
		prefixes, advice = t.transactionalPrefixes, "; its tenancy rule needs allowTransactionalIds: true"
	default:
		advice = ", which a prefix cannot limit"
	}
	within := func(prefix string) bool { return prefix != "" && name != wildcard && strings.HasPrefix(name, prefix) }
	if len(prefixes) == 0 {
		t.errorf(field, "namespace %q may not name a %s%s", t.namespace, Printable(string(typ)), advice)
	} else if !slices.ContainsFunc(prefixes, within) {
		t.errorf(field, "namespace %q may not name the %s %.250q; start it with %s", t.namespace, typ, name, suggest.Either(prefixes))
	}
}

// tenancyRules checks the rules themselves.
func (c *checker) tenancyRules(t *api.Tenancy) {
	const allowed = "spec.tenancy.allowedNamespaces"
	if t.AllowedNamespaces != nil && len(t.AllowedNamespaces) == 0 {
		c.warnf(allowed, "is empty, which allows every namespace; list namespaces, or leave the field out")
	}
	c.globs(allowed, t.AllowedNamespaces)
	for i, rule := range t.TopicPrefixes {
		at := IndexPath("spec.tenancy.topicPrefixes", i)
		if len(rule.Namespaces) == 0 {
			c.errorf(at+".namespaces", "is empty; list at least one namespace")
		}
		c.globs(at+".namespaces", rule.Namespaces)
		if len(rule.Prefixes) == 0 {
			c.errorf(at+".prefixes", "is empty; list at least one prefix")
		}
		for j, prefix := range rule.Prefixes {
			if field := IndexPath(at+".prefixes", j); c.required(field, prefix) && strings.Contains(prefix, wildcard) {
				c.warnf(field, "the * in the prefix %.60q is no wildcard; leave it out", prefix)
			}
		}
	}
}

func (c *checker) globs(field string, globs []string) {
	for i, glob := range globs {
		if at := IndexPath(field, i); c.required(at, glob) && isBrokenGlob(glob) {
			c.errorf(at, "%.60q is not a glob; write a name, or a pattern such as team-* or team-[ab]", glob)
		}
	}
}
