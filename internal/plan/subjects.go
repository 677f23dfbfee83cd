package plan

import "github.com/sluice-gitops/sluice/internal/state"

func (b *builder) subjects([]state.Claim[state.SubjectSpec]) {}
