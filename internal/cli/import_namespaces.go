package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/sluice-gitops/sluice/internal/cli/importer"
	"github.com/sluice-gitops/sluice/internal/manifest"
	"github.com/sluice-gitops/sluice/internal/text/suggest"
)

// namespaceFlags say which namespace each imported resource gets.
type namespaceFlags struct{ strategy, fallback string }

const singleNamespace = "single"

// namespaceStrategy is a strategy, and the flag that sets it up.
type namespaceStrategy struct {
	name, flag, preset, usage string
	from                      func(value string) (importer.Strategy, error)
}

var namespaceStrategies = []namespaceStrategy{
	{"prefix", "prefix-separator", ".", "the `text` that ends the namespace in a topic's name", importer.ByPrefix},
	{"regex", "namespace-regex", "", "an `expression` whose first group finds the namespace in a topic's name", importer.ByRegexp},
	{"mapping-file", "namespace-mapping-file", "", "the `path` of a YAML map from topic names or globs to namespaces", mappingFile},
}

func mappingFile(path string) (importer.Strategy, error) {
	const limit = 4 << 20
	text, err := manifest.ReadText(path, limit)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", path, err)
	}
	return importer.ByMapping(path, text)
}

func (f *namespaceFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.strategy, "namespace-strategy", singleNamespace, "the `way` to choose namespaces: single, prefix, regex or mapping-file")
	flags.StringVarP(&f.fallback, "namespace", "n", "default", "the `name` of the namespace for all that the strategy does not place")
	for _, s := range namespaceStrategies {
		flags.String(s.flag, s.preset, "for the "+s.name+" strategy: "+s.usage)
	}
}

func (f *namespaceFlags) resolve(flags *pflag.FlagSet) (n importer.Namespaces, err error) {
	n.Fallback = f.fallback
	if err := importer.CheckNamespace(f.fallback); err != nil {
		return n, fmt.Errorf("--namespace: %w", err)
	}
	names := []string{singleNamespace}
	for _, s := range namespaceStrategies {
		names = append(names, s.name)
	}
	if !slices.Contains(names, f.strategy) {
		return n, fmt.Errorf("--namespace-strategy: unknown value %q; %s", f.strategy, suggest.Hint(f.strategy, names))
	}
	for _, s := range namespaceStrategies {
		switch flag, chosen := flags.Lookup(s.flag), s.name == f.strategy; {
		case !chosen && flag.Changed:
			return n, fmt.Errorf("--%s has no effect without --namespace-strategy %s", s.flag, s.name)
		case !chosen:
		case !flag.Changed && s.preset == "":
			return n, fmt.Errorf("--namespace-strategy %s needs --%s", s.name, s.flag)
		default:
			if n.Strategy, err = s.from(flag.Value.String()); err != nil {
				return n, fmt.Errorf("--%s: %w", s.flag, err)
			}
		}
	}
	return n, nil
}
