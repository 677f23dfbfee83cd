package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/sluice-gitops/sluice/internal/domain/state"
)

// ConnectError says why no broker could be used.
type ConnectError struct{ Causes []error }

func (e *ConnectError) Error() string {
	texts := make([]string, len(e.Causes))
	for i, cause := range e.Causes {
		texts[i] = cause.Error()
	}
	return "cannot connect to Kafka at " + strings.Join(texts, "; at ")
}

func (e *ConnectError) Unwrap() []error { return e.Causes }

// CredentialError is a failure to get a credential from its issuer, or the end of one that had worked.
type CredentialError struct {
	Reason string
	// Final is set where asking again at once would not help.
	Final bool
}

func (e *CredentialError) Error() string { return e.Reason }

// Temporary makes the library try again on a new connection.
func (e *CredentialError) Temporary() bool { return !e.Final }

// SignInRefused reports whether a broker refused the credentials or their mechanism, or their issuer gave none.
func SignInRefused(err error) bool {
	if credential, ok := errors.AsType[*CredentialError](err); ok && credential.Final {
		return true
	}
	return errors.Is(err, kerr.SaslAuthenticationFailed) || errors.Is(err, kerr.UnsupportedSaslMechanism) ||
		errors.Is(err, kerr.IllegalSaslState)
}

// explained is an error in our words that still unwraps to its cause.
type explained struct {
	text  string
	cause error
}

func (e explained) Error() string { return e.text }
func (e explained) Unwrap() error { return e.cause }

func explain(cause error, format string, args ...any) error {
	return explained{fmt.Sprintf(format, args...), cause}
}

func (r *Reader) principal() string { return cmp.Or(r.config.Principal, "sluice's principal") }

func (r *Reader) explainEnd(ctx context.Context) error {
	if !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		return explain(ctx.Err(), "interrupted")
	}
	return explain(context.Cause(ctx), "no answer within %s", r.config.Timeout)
}

// right is what a request needs, for when it is refused.
type right struct{ operation, resource string }

func onCluster(operation string) right     { return right{operation, "the cluster"} }
func onGroup(operation, name string) right { return right{operation, "group " + name} }

func onTopic(operation, name string) right {
	return right{operation, "topic " + strings.Replace(name, state.AnyTopic, state.AnyName, 1)}
}

// refusal turns an error code into an error that names the cause; nil for none.
func (r *Reader) refusal(code int16, message *string, needs right) error {
	if code == 0 {
		return nil
	}
	cause := kerr.TypedErrorForCode(code)
	text := cause.Description
	if message != nil && *message != "" {
		text = *message
	}
	err := explain(cause, "%s (%s)", strings.TrimSuffix(text, "."), cause.Message)
	switch code {
	case kerr.TopicAuthorizationFailed.Code, kerr.ClusterAuthorizationFailed.Code, kerr.GroupAuthorizationFailed.Code:
		return explain(cause, "%s lacks the right %s on %s (%s)", r.principal(), needs.operation, needs.resource, cause.Message)
	case kerr.SecurityDisabled.Code:
		return state.ErrNoAuthorizer
	case kerr.TopicDeletionDisabled.Code:
		return explain(cause, "the brokers have delete.topic.enable=false (%s)", cause.Message)
	case kerr.RequestTimedOut.Code:
		return state.UncertainError{Err: err}
	}
	return withAdvice(err)
}

var errNoAnswer = errors.New("the broker's answer left it out")
