package importer

import (
	"fmt"
	"strings"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/cli/report"
	"github.com/sluice-gitops/sluice/internal/kinds"
	"github.com/sluice-gitops/sluice/internal/text/wording"
)

// Summary is the report of an import.
type Summary struct {
	Kind    string `json:"kind"`
	Cluster string `json:"cluster"`
	// Resources counts each kind.
	Resources map[api.Kind]int `json:"resources"`
	Schemas   int              `json:"schemas"`
	LeftOut   []LeftOut        `json:"leftOut"`
	Warnings  report.Warnings  `json:"warnings"`
	OutputDir string           `json:"outputDir,omitempty"`
	Files     []Written        `json:"files"`
}

// Summary reports the result. dir is empty where no files were to be written.
func (r *Result) Summary(cluster, dir string, files []Written) Summary {
	s := Summary{
		Kind: "ImportOutput", Cluster: cluster, Resources: map[api.Kind]int{},
		LeftOut: append([]LeftOut{}, r.LeftOut...), Warnings: report.Warnings(r.Notices), OutputDir: dir, Files: files,
	}
	for _, resource := range r.Resources {
		s.Resources[resource.ResourceKind()]++
		s.Schemas += len(api.SchemasOf(resource))
	}
	return s
}

// Human returns the summary as text, without its warnings.
func (s Summary) Human() string {
	var lines, counts, outcomes []string
	for _, left := range s.LeftOut {
		lines = append(lines, "Left alone: "+left.Object+": "+left.Reason)
	}
	byOutcome := map[Outcome]int{}
	for _, file := range s.Files {
		byOutcome[file.Outcome]++
		if file.Outcome == Kept {
			lines = append(lines, "Kept: "+file.Path+" differs from the import; --overwrite changed replaces it")
		}
	}

	for _, f := range kinds.All {
		if n := s.Resources[f.Kind]; n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", f.Kind))
		}
	}
	switch {
	case len(counts) == 0:
		counts = append(counts, "nothing")
	case s.Schemas > 0:
		counts = append(counts, wording.Count(s.Schemas, "schema"))
	}
	lines = append(lines, fmt.Sprintf("Imported from %s: %s.", s.Cluster, strings.Join(counts, ", ")))

	for _, outcome := range []Outcome{Created, Replaced, Unchanged, Kept} {
		if n := byOutcome[outcome]; n > 0 {
			outcomes = append(outcomes, fmt.Sprint(n, " ", outcome))
		}
	}
	if len(outcomes) > 0 {
		lines = append(lines, fmt.Sprintf("Files in %s: %s.", s.OutputDir, strings.Join(outcomes, ", ")))
	}
	for i, line := range lines {
		lines[i] = report.Text(line)
	}
	return strings.Join(lines, "\n")
}
