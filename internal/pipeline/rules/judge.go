package rules

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	kafkaapi "github.com/sluice-gitops/sluice/api/kafka/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/core/plan"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/domain/topicconfig"
)

// Breach is a rule that does not hold.
type Breach struct {
	Effect kafkaapi.Effect
	// Message goes on from its subject, as in: breaks rule "partitions": ask the platform team.
	Message string
}

// Subject is a resource as rules see it. It is not for use by several goroutines.
type Subject struct {
	of judged
	// These are the variables of the evaluation at hand.
	resource, environment, totals, change ref.Val
}

// NewSubject takes a resource that WithDefaults has returned.
func NewSubject(r api.Resource) *Subject { return &Subject{of: r} }

// GroupSubject returns the subject of an offset reset.
func GroupSubject(name string) *Subject {
	return &Subject{of: &group{ObjectMeta: metav1.ObjectMeta{Name: name}}}
}

// ResolveName implements interpreter.Activation.
func (s *Subject) ResolveName(name string) (any, bool) {
	switch name {
	case varResource:
		if r := s.of; s.resource == nil {
			meta := metadata{r.GetName(), r.GetNamespace(), r.GetLabels(), r.GetAnnotations()}
			s.resource = newObject(reflect.ValueOf(resource{r.ResourceKind(), meta, specOf(r).Addr().Interface()}))
		}
		return s.resource, true
	case varEnvironment:
		return s.environment, true
	case varTotals:
		return s.totals, true
	case varChange:
		return s.change, true
	}
	return nil, false
}

// Parent implements interpreter.Activation.
func (*Subject) Parent() interpreter.Activation { return nil }

// OnResource returns the breaches of the rules that look at the resource alone.
func (s Set) OnResource(subject *Subject) (breaches []Breach) {
	for i := range s {
		if r := &s[i]; !r.hasTotals && r.concerns(subject.of) {
			breaches = append(breaches, r.judge(subject, "")...)
		}
	}
	return breaches
}

// OnTotals returns the breaches of the rules that look at totals. whole is the size of the namespace, and reached
// what the resource raises it to, or zero if it raises nothing. A rule that holds for either is not broken by it.
func (s Set) OnTotals(subject *Subject, whole, reached Totals) (breaches []Breach) {
	for i := range s {
		r := &s[i]
		if !r.hasTotals || !r.concerns(subject.of) {
			continue
		}
		subject.totals = newObject(reflect.ValueOf(whole))
		if holds, _ := r.holds(subject); holds {
			continue
		}
		size := ""
		if reached != (Totals{}) {
			size = fmt.Sprintf(" (it brings namespace %s to topics: %d, partitions: %d)", subject.of.GetNamespace(), reached.Topics, reached.Partitions)
		}
		subject.totals = newObject(reflect.ValueOf(reached))
		breaches = append(breaches, r.judge(subject, size)...)
	}
	return breaches
}

// OnChange returns the breaches of a step, for the one of its owners that the subject is.
func (s Set) OnChange(subject *Subject, step *plan.Step, owner *state.Owner) (breaches []Breach) {
	subject.change = nil
	for i := range s {
		if r := &s[i]; slices.Contains(r.actions, step.Change.Action()) && !r.exempts(subject.of) {
			if subject.change == nil {
				subject.change = changeOf(step, owner)
			}
			breaches = append(breaches, r.judge(subject, "")...)
		}
	}
	return breaches
}

// Covers reports whether any rule is about an action.
func (s Set) Covers(action plan.Action) bool {
	return slices.ContainsFunc(s, func(r Rule) bool { return slices.Contains(r.actions, action) })
}

// Stopping names the rules that can reject or hold any of those actions of a resource.
func (s Set) Stopping(resource api.Resource, actions []plan.Action) (names []string) {
	for i := range s {
		r := &s[i]
		about := slices.ContainsFunc(actions, func(action plan.Action) bool { return slices.Contains(r.actions, action) })
		if about && r.effect != kafkaapi.Warn && !r.exempts(resource) {
			names = append(names, r.name)
		}
	}
	return names
}

// HasTotals reports whether any rule looks at totals.
func (s Set) HasTotals() bool {
	return slices.ContainsFunc(s, func(r Rule) bool { return r.hasTotals })
}

// CountsFor reports whether a rule that looks at totals concerns the resource.
func (s Set) CountsFor(resource api.Resource) bool {
	return slices.ContainsFunc(s, func(r Rule) bool { return r.hasTotals && r.concerns(resource) })
}

// Denying returns the rules that can deny a resource of a kind.
func (s Set) Denying(kind api.Kind) Set {
	return slices.DeleteFunc(slices.Clone(s), func(r Rule) bool { return r.effect != kafkaapi.Deny || !slices.Contains(r.kinds, kind) })
}

// ConfigKeys returns the topic configs that the rules name.
func (s Set) ConfigKeys() []string {
	return slices.DeleteFunc(topicconfig.Keys(), func(key string) bool {
		return !slices.ContainsFunc(s, func(r Rule) bool { return slices.Contains(r.texts, key) })
	})
}

func (r *Rule) concerns(resource judged) bool {
	return slices.Contains(r.kinds, resource.ResourceKind()) && !r.exempts(resource)
}

func (r *Rule) exempts(resource judged) bool {
	return slices.ContainsFunc(r.except, func(glob string) bool {
		matches, _ := path.Match(glob, resource.GetNamespace()+"/"+resource.GetName()) // Compile has checked the glob
		return matches
	})
}

// judge returns the rule's breach, if there is one. A rule that cannot be evaluated is broken.
func (r *Rule) judge(subject *Subject, detail string) []Breach {
	holds, err := r.holds(subject)
	if holds {
		return nil
	}
	if err != nil {
		detail = fmt.Sprintf(" (the rule could not be evaluated: %.200s)", err)
	}
	return []Breach{{r.effect, fmt.Sprintf("breaks rule %q: %s%s", r.name, r.message, detail)}}
}

func (r *Rule) holds(subject *Subject) (bool, error) {
	subject.environment = types.String(r.environment)
	value, _, err := r.program.Eval(subject)
	if err != nil {
		return false, err
	}
	holds, ok := value.(types.Bool)
	if !ok {
		return false, errors.New("it gives " + value.Type().TypeName() + ", not true or false")
	}
	return bool(holds), nil
}
