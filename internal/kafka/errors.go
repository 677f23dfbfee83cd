package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/sluice-gitops/sluice/internal/state"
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

// SignInRefused reports whether a broker was reached and refused the credentials or their mechanism.
func SignInRefused(err error) bool {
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
	if errors.Is(ctx.Err(), context.Canceled) {
		return explain(ctx.Err(), "interrupted")
	}
	return explain(ctx.Err(), "no answer within %s", r.config.Timeout)
}

// explainTransport says what a failure to get any answer probably means.
func (r *Reader) explainTransport(ctx context.Context, err error) error {
	_, firstRead := errors.AsType[*kgo.ErrFirstReadEOF](err)
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case ctx.Err() != nil:
		return r.explainEnd(ctx)
	case errors.Is(err, kerr.SaslAuthenticationFailed):
		return explain(err, "sign-in as %s with %s was refused: check the credentials, and that the user has this mechanism", r.principal(), r.config.SASL.Name())
	case errors.Is(err, kerr.UnsupportedSaslMechanism):
		return explain(err, "this listener does not offer %s: check auth.mechanism", r.config.SASL.Name())
	case errors.Is(err, kerr.IllegalSaslState):
		return explain(err, "this listener takes no SASL sign-in: check the port and auth.mechanism")
	case op != nil && op.Op == "dial":
		if sys, ok := errors.AsType[*os.SyscallError](err); ok {
			return explain(err, "%v (%v): check bootstrapServers, and that the broker is up", sys.Err, op.Addr)
		}
		return explain(err, "%v: check bootstrapServers", op.Err)
	case firstRead, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET):
		return explain(err, "the broker closed the connection: if that persists, check whether this listener needs TLS or a sign-in (auth)")
	}
	return err
}

// right is what a request needs, for when it is refused.
type right struct{ operation, resource string }

func onCluster(operation string) right     { return right{operation, "the cluster"} }
func onTopic(operation, name string) right { return right{operation, "topic " + name} }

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
	return err
}

var errNoAnswer = errors.New("the broker's answer left it out")
