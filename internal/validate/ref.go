package validate

import (
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

// credential checks a Ref to a secret. It takes the sources of both runtimes, and shows no value.
func (c *checker) credential(field string, ref api.Ref) {
	field += ".valueFrom"
	from := ref.ValueFrom
	switch set := sources(from); {
	case len(set) == 0:
		c.errorf(field, "has no source; set one of env, file, inline or secretKeyRef")
	case len(set) > 1:
		c.errorf(field, "has %s; keep exactly one", strings.Join(set, " and "))
	case from.ConfigMapKeyRef != nil:
		c.errorf(field+".configMapKeyRef", "is only for schemas; keep a credential in a Secret and write secretKeyRef")
	case from.SecretKeyRef != nil:
		c.required(field+".secretKeyRef.name", from.SecretKeyRef.Name)
		c.required(field+".secretKeyRef.key", from.SecretKeyRef.Key)
	case from.File != "":
		c.required(field+".file", from.File)
	case strings.ContainsFunc(from.Env, func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("_.-", r) }):
		c.errorf(field+".env", "is not the name of a variable; write the name alone, as in KAFKA_PASSWORD")
	}
}

// sources names the sources that are set.
func sources(from api.ValueSource) []string {
	var names []string
	add := func(name string, set bool) {
		if set {
			names = append(names, name)
		}
	}
	add("env", from.Env != "")
	add("file", from.File != "")
	add("inline", from.Inline != "")
	add("secretKeyRef", from.SecretKeyRef != nil)
	add("configMapKeyRef", from.ConfigMapKeyRef != nil)
	return names
}
