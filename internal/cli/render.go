package cli

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/manifest"
	"github.com/sluice-gitops/sluice/internal/text/diag"
	"github.com/sluice-gitops/sluice/internal/text/wording"
)

func (a *app) renderCommand() *cobra.Command {
	var (
		input   inputFlags
		cluster clusterFlags
	)
	cmd := &cobra.Command{
		Use:   "render -f PATH",
		Short: "Print manifests as they count in one environment",
		Long: `Print manifests with their environment's patch and their cluster's defaults, without connecting to anything.
Skipped resources are left out. A default that counts only at creation is also listed in drift.ignoreFields.`,
		Example: "  sluice render -f manifests -R -c clusters --env prod",
		RunE:    func(*cobra.Command, []string) error { return a.render(input, cluster) },
	}
	input.register(cmd)
	input.selection.register(cmd.Flags())
	cluster.register(cmd.Flags())
	return cmd
}

func (a *app) render(input inputFlags, cluster clusterFlags) error {
	defer a.begin("render")()
	if err := checkStdin(input, cluster); err != nil {
		return err
	}
	l := a.loadingOf(input)
	l.offline = true
	known := l.clusters(cluster)
	if l.failed() {
		return l.finish() // every patch would be reported for want of its cluster
	}
	set := l.manifests(input)
	l.requireResources(input, len(set.Resources))
	groups := l.byCluster(set.Resources, known, cluster.name, input.allowEmpty)
	all := slices.Concat(slices.Collect(maps.Values(groups))...)
	l.checkEnvironment(known, all)

	var rendered []api.Resource
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		l.requireCluster(name, groups[name], known)
		candidates, _ := l.admitted(groups[name], known, state.Consent{})
		for _, c := range candidates {
			switch {
			case c.Owner.Idle:
			case c.Owner.Skipped:
				l.problems = append(l.problems, c.Owner.Problem(diag.Note, "spec.skip", c.Owner.String()+" is left out"))
			default:
				rendered = append(rendered, c.Rendered())
			}
		}
	}
	l.checkSelection(all, nil)
	if err := l.finish(); err != nil {
		return err
	}
	return a.printManifests(rendered, l.problems, func() []byte { return manifest.Stream(rendered) }, "Rendered "+wording.Count(len(rendered), "resource")+".")
}
