// Package manifest turns files into validated resources that remember where they were written.
package manifest

import (
	"io"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	kafkaapi "github.com/sluice-gitops/sluice/api/kafka/v1alpha1"
	supervisor "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/text/diag"
)

// Input says what to load.
type Input struct {
	Paths     []string // files, folders, or "-"
	Recursive bool
	Stdin     io.Reader
	Defaults
	// UnappliedPatch is how grave it is that a kustomization patches one of sluice's objects.
	UnappliedPatch diag.Severity
	// Progress, if set, is told now and then how many documents Load has done. Nothing loads during a call.
	Progress func(done, total int)
}

// Defaults stand in for what manifests leave unsaid.
type Defaults struct {
	// Namespace is that of objects without one, in place of "default".
	Namespace string
	// BaseDir is what file references are relative to, in place of each manifest's folder.
	BaseDir string
}

// Set is what Load found, in the order of the paths, then of file names, then of documents.
type Set struct {
	Clusters  []Document[*api.KafkaCluster]
	Resources []Document[api.Resource]
	RuleSets  []Document[*kafkaapi.KafkaRuleSet]
	Policies  []Document[*supervisor.ApprovalPolicy]
	Windows   []Document[supervisor.Window]
	// Subfolders is set if a named folder has any, read or not.
	Subfolders bool
}

// Len returns the number of objects of all kinds.
func (s *Set) Len() int {
	return len(s.Clusters) + len(s.Resources) + len(s.RuleSets) + len(s.Policies) + len(s.Windows)
}

// Document is one object and its place.
type Document[T any] struct {
	Object T
	Source
}
