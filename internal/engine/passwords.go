package engine

import "github.com/sluice-gitops/sluice/internal/plan"

// checkPasswords fails, before anything is written, each user whose password cannot be read.
func (r *run) checkPasswords() {
	for i := range r.results {
		result := &r.results[i]
		c, ok := result.Change.(plan.SetCredential)
		if !ok || result.Outcome != plan.Run {
			continue
		}
		if _, err := c.To.Password(); err != nil {
			r.Log.Warn("a password cannot be read, so its user stays as it is", "resource", result.Owner().String(), "error", err)
			r.end(result, plan.Failed, "spec.password: "+err.Error())
		}
	}
}
