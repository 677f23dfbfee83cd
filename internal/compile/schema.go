package compile

import (
	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/diag"
	"github.com/sluice-gitops/sluice/internal/state"
)

func (c *Compiler) subjects(*api.KafkaTopic, *state.Owner) diag.Problems { return nil }

func subjectDuplicates([]state.Claim[state.SubjectSpec]) []Clash { return nil }
