package state

import api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"

// Password fetches a password. Only the engine calls it, and only to write it.
// Being a function, it cannot be printed or marshalled by mistake.
type Password func() (string, error)

// UserSpec is a SCRAM credential as declared.
type UserSpec struct {
	Name       string
	Mechanism  api.SCRAMMechanism
	Iterations int32 // 0 is not compared
	Password   Password
	// Rotate asks for the password to be written even where nothing differs.
	Rotate bool
	// RevokeAll widens the user's deletion to all that is in its name.
	RevokeAll bool
}

// Principal returns the user as ACLs and quotas name it.
func (u UserSpec) Principal() string { return "User:" + u.Name }

// User is what Kafka reveals of a user's credentials: the iterations of each mechanism.
type User map[api.SCRAMMechanism]int32

// CredentialRef names one credential of a user.
type CredentialRef struct {
	User      string
	Mechanism api.SCRAMMechanism
}

// Credential is a credential to write.
type Credential struct {
	CredentialRef
	Iterations int32
	Password   Password
	// Replaces is a mechanism to remove once this one is in place.
	Replaces api.SCRAMMechanism
}
