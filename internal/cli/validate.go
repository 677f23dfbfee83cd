package cli

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"
)

func (a *app) validateCommand() *cobra.Command {
	var (
		input   inputFlags
		cluster clusterFlags
	)
	cmd := &cobra.Command{
		Use:   "validate -f PATH",
		Short: "Check manifests, without connecting to anything",
		Long: `Check manifests, without connecting to anything, and report every problem at once.
With -c, each clusterRef must name one of those clusters, unless --cluster leaves it out.
Every environment is checked, unless --env names one.`,
		Example: "  sluice validate -f manifests -R",
		RunE:    func(*cobra.Command, []string) error { return a.validate(input, cluster) },
	}
	input.register(cmd)
	input.selection.register(cmd.Flags())
	cluster.register(cmd.Flags())
	return cmd
}

func (a *app) validate(input inputFlags, cluster clusterFlags) error {
	defer a.begin("validate")()
	if err := checkStdin(input, cluster); err != nil {
		return err
	}
	l := a.loadingOf(input)
	l.offline, l.everywhere = true, true
	known := l.clusters(cluster)
	checkRefs := len(known) > 0 && !l.failed()
	set := l.manifests(input)
	l.requireResources(input, set.Len())
	l.adoptClusters(set.Clusters, known)
	l.checkEnvironment(known, set.Resources)
	groups := l.byCluster(set.Resources, known, cluster.name, input.allowEmpty)
	checked := set.Len() - len(set.Clusters) - len(set.Resources)
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		checked += len(groups[name])
		if checkRefs {
			l.requireCluster(name, groups[name], known)
		}
		l.compileEverywhere(name, groups[name], known)
	}
	if len(l.selection) > 0 {
		l.checkSelection(slices.Concat(slices.Collect(maps.Values(groups))...), nil)
	}
	if err := l.finish(); err != nil {
		return err
	}
	return a.print.Validated(checked, len(known), l.problems)
}

// adoptClusters lets the clusters of -f stand in for those that -c lacks.
func (l *loading) adoptClusters(docs []clusterDoc, known clusters) {
	inManifests := map[string]namesakes{}
	for i, doc := range docs {
		if name := doc.Object.Name; known[name] == nil && l.declared[name] == nil {
			inManifests[name] = append(inManifests[name], &docs[i])
		}
	}
	for name, docs := range inManifests {
		known[name] = docs[0]
		if l.environment == "" {
			continue
		}
		if doc := docs.supposedIn(l.environment); doc != nil {
			known[name] = doc
		} else {
			l.refuseEnvironment(l.environment, docs.listed())
		}
	}
	maps.Copy(inManifests, l.declared)
	l.declared = inManifests
}
