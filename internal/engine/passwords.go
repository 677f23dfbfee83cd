package engine

import (
	"github.com/sluice-gitops/sluice/internal/diag"
	"github.com/sluice-gitops/sluice/internal/plan"
)

// UnreadablePasswords warns of each user that Apply will fail because its password cannot be read.
func UnreadablePasswords(p *plan.Plan) diag.Problems {
	var problems diag.Problems
	for _, step := range p.Steps {
		if err := passwordFault(step); err != nil {
			problems = append(problems, step.Owner().Problem(diag.Warning, "spec.password", err.Error()+"; the user stays as it is"))
		}
	}
	return problems
}

// checkPasswords fails those users before anything is written.
func (r *run) checkPasswords() {
	for i := range r.results {
		if err := passwordFault(r.results[i].Step); err != nil {
			r.end(&r.results[i], plan.Failed, "spec.password: "+err.Error())
		}
	}
}

func passwordFault(step *plan.Step) error {
	c, ok := step.Change.(plan.SetCredential)
	if !ok || step.Verdict != plan.Run {
		return nil
	}
	_, err := c.To.Password()
	return err
}
