package approval

import (
	"errors"
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/lru"

	api "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
)

type outcome int

const (
	inProgress outcome = iota
	succeeded
	failed
)

// rules are in the order in which they are tried.
type rules []rule

type rule struct {
	field string
	means outcome
	compiled
}

type compiled struct {
	program cel.Program
	err     error
}

// costLimit stops a rule that would keep a worker busy. It is Kubernetes' own limit for one expression.
const costLimit = 1_000_000

var (
	environment = sync.OnceValues(func() (*cel.Env, error) {
		return cel.NewEnv(cel.Variable("self", cel.DynType), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings())
	})
	// A recommender gives all its Recommendations the same few rules.
	programs = lru.New(256)
)

func compileRules(r api.Rules) rules {
	return rules{
		{"spec.rules.success", succeeded, compileOnce(r.Success)},
		{"spec.rules.inProgress", inProgress, compileOnce(r.InProgress)},
		{"spec.rules.failed", failed, compileOnce(r.Failed)},
	}
}

func compileOnce(text string) compiled {
	if c, ok := programs.Get(text); ok {
		return c.(compiled)
	}
	program, err := compile(text)
	programs.Add(text, compiled{program, err})
	return compiled{program, err}
}

func compile(text string) (cel.Program, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("line %d, column %d: %s", first.Location.Line(), first.Location.Column()+1, first.Message)
	}
	if result := ast.OutputType(); !result.IsExactType(cel.BoolType) && !result.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("gives %s, not true or false", result)
	}
	return env.Program(ast, cel.CostLimit(costLimit))
}

func (rs rules) err() error {
	for _, r := range rs {
		if r.err != nil {
			return fmt.Errorf("%s: %w", r.field, r.err)
		}
	}
	return nil
}

// judge returns what the first true rule means. While none is true, the operation is in progress.
func (rs rules) judge(operation *unstructured.Unstructured) (outcome, error) {
	for _, r := range rs {
		holds, err := r.holds(operation)
		if err != nil {
			return inProgress, fmt.Errorf("%s: %w", r.field, err)
		}
		if holds {
			return r.means, nil
		}
	}
	return inProgress, nil
}

func (c compiled) holds(operation *unstructured.Unstructured) (bool, error) {
	if c.err != nil {
		return false, c.err
	}
	value, _, err := c.program.Eval(map[string]any{"self": operation.Object})
	if err != nil {
		return false, err
	}
	holds, ok := value.Value().(bool)
	if !ok {
		return false, errors.New("gives " + value.Type().TypeName() + ", not true or false")
	}
	return holds, nil
}
