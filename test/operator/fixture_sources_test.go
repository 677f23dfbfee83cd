package operator

import (
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	corev1 "k8s.io/api/core/v1"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
)

// secretWith and configMapWith return an object with one value, which inSecret and inConfigMap refer to.
func secretWith(name, value string) manifest {
	return object("v1", "Secret", name, fmt.Sprintf("stringData: {value: %q}", value))
}

func configMapWith(name, value string) manifest {
	return object("v1", "ConfigMap", name, fmt.Sprintf("data: {value: %q}", value))
}

func inSecret(name string) string {
	return "{valueFrom: {secretKeyRef: {name: " + name + ", key: value}}}"
}

func inConfigMap(name string) string {
	return "{valueFrom: {configMapKeyRef: {name: " + name + ", key: value}}}"
}

func inlined(value string) string { return fmt.Sprintf("{valueFrom: {inline: %q}}", value) }

// scramAuth is a KafkaCluster's field for signing in, given two references.
func scramAuth(username, password string) string {
	return "auth: {mechanism: SCRAM-SHA-512, scram: {username: " + username + ", password: " + password + "}}"
}

// secretOf names the Secret that the operator generates for a user.
func secretOf(u manifest) manifest { return object("v1", "Secret", u.name+"-kafka-credentials", "") }

func (f *fixture) generatedPassword(u manifest) string {
	f.t.Helper()
	return string(get[corev1.Secret](f, secretOf(u)).Data["password"])
}

// waitSignIn waits until a client can sign in as the user.
func (f *fixture) waitSignIn(u manifest, mechanism kadm.ScramMechanism, password string) {
	f.t.Helper()
	f.eventually(func() error { return f.kafka.TrySCRAM(f.t.Context(), f.expand(u.name), mechanism, password) })
}

func (f *fixture) waitSignInRefused(u manifest, mechanism kadm.ScramMechanism, password string) {
	f.t.Helper()
	f.eventually(func() error {
		if err := f.kafka.TrySCRAM(f.t.Context(), f.expand(u.name), mechanism, password); !errors.Is(err, kerr.SaslAuthenticationFailed) {
			return errors.Join(fmt.Errorf("the password of %s is not refused", u), err)
		}
		return nil
	})
}

// waitPasswordApplied waits until the user's status names the present version of a Secret.
func (f *fixture) waitPasswordApplied(u, secret manifest) {
	f.t.Helper()
	f.eventually(func() error {
		var s corev1.Secret
		if err := f.kube.Client.Get(f.t.Context(), f.key(secret), &s); err != nil {
			return err
		}
		applied := get[api.KafkaUser](f, u).Status.AppliedPasswordRef
		if applied == nil {
			return fmt.Errorf("%s has no appliedPasswordRef", u)
		}
		return same("appliedPasswordRef", applied.SecretName+"@"+applied.ResourceVersion, s.Name+"@"+s.ResourceVersion)
	})
}
