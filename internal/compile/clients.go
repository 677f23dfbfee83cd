package compile

import (
	"errors"
	"sync"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/state"
)

func (c *Compiler) quota(q *api.KafkaQuota, owner *state.Owner) {
	want := state.Quota{Entity: state.Entity(q.Spec.Entity), Limits: q.Spec.Limits.Values()}
	c.Claims.Quotas = append(c.Claims.Quotas, state.Claim[state.Quota]{Owner: owner, Want: want, Field: "spec.entity"})
}

func (c *Compiler) user(u *api.KafkaUser, owner *state.Owner) {
	values := c.Values
	want := state.UserSpec{
		Name: u.Username(), Mechanism: u.Mechanism(), RevokeAll: u.Spec.RevokeAll && owner.Absent,
		// Read once, so that the password that was checked is the one written.
		Password: sync.OnceValues(func() (string, error) {
			password, err := values.Password(u)
			if err == nil && password == "" {
				err = errors.New("the password is empty")
			}
			return password, err
		}),
	}
	if u.Spec.Iterations != nil {
		want.Iterations = *u.Spec.Iterations
	}
	c.Claims.Users = append(c.Claims.Users, state.Claim[state.UserSpec]{Owner: owner, Want: want, Field: nameField(u.Spec.Username, "spec.username")})
}

// nameField returns the field that gives a name whose default is metadata.name.
func nameField(name, field string) string {
	if name == "" {
		return "metadata.name"
	}
	return field
}
