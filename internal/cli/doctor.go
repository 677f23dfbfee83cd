package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice-gitops/sluice/internal/cli/doctor"
	"github.com/sluice-gitops/sluice/internal/cli/report"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/pipeline/clients"
	"github.com/sluice-gitops/sluice/internal/text/diag"
)

func (a *app) doctorCommand() *cobra.Command {
	// With every gate open, the plan holds all that any apply of these manifests could write.
	req := request{consent: state.Consent{Destructive: true, Delete: true, Prune: true}, supposes: true}
	cmd := &cobra.Command{
		Use:   "doctor [-f PATH]",
		Short: "Check the connection and sluice's rights",
		Long: `Check the cluster's settings, the connection and what sluice may read, and change nothing.
With -f, also name each right that planning or applying those manifests lacks.
Exits 2 if a check fails.

Rights to write count only for pending changes, with every gate open, so a principal that can only read passes while
nothing drifts. A right that only --prune or an ObserveOnly resource needs is a skip. So is what cannot be determined:
Kafka shows rights only to a principal that has Describe, and a registry or MDS tells only when a write is tried. If a
Deny is the cause, remove it instead of adding the Allow. Passwords, house rules and the brokers' policies are not checked.`,
		Example: "  sluice doctor -c cluster.yaml\n  sluice doctor -c cluster.yaml -f manifests -R",
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd.Context(), req) },
	}
	req.input.register(cmd)
	req.input.selection.register(cmd.Flags())
	req.connect.register(cmd.Flags())
	withManifests := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args)+len(req.input.selection) == 0 {
			return nil // -f is optional here
		}
		return withManifests(cmd, args)
	}
	return cmd
}

func (a *app) doctor(ctx context.Context, req request) (err error) {
	defer a.begin("doctor")()
	target, c := a.admit(ctx, req)
	if c != nil {
		target.Services, target.History = c.Services, c.spec.HistoryTopic()
		defer func() { err = errors.Join(err, c.close()) }()
	}
	a.doing("running checks")
	result := doctor.Examine(ctx, target)
	if ctx.Err() != nil {
		return errInterrupted
	}
	if !result.Healthy {
		a.exit = exitError
	}
	return a.print.Document(result)
}

// admit loads and connects as any command does, but takes a failure for a finding.
func (a *app) admit(ctx context.Context, req request) (doctor.Target, *connection) {
	var (
		p   = doctor.Target{Cluster: req.connect.name, Manifests: len(req.input.paths) > 0}
		c   *connection
		err error
	)
	if p.Manifests {
		var s *session
		s, err = a.open(ctx, req)
		if s != nil {
			c, p.Cluster, p.Claims = s.connection, s.cluster, s.claims
		}
	} else {
		var t target
		if t, err = a.chooseCluster(req.connect); err == nil {
			c, err = a.reach(ctx, t, request{connect: req.connect})
		}
		p.Cluster = t.name
	}
	if problems, invalid := errors.AsType[diag.Problems](err); invalid || errors.Is(err, errStdinTwice) {
		a.print.Annotate(problems)
		p.ConfigErr = err
		return p, nil
	}
	p.ConnectErr = err
	if err != nil {
		req.connect.name = p.Cluster
		return p, a.withoutKafka(req.connect)
	}
	return p, c
}

// withoutKafka returns clients for the services that may be up while Kafka is not, or nil.
func (a *app) withoutKafka(f connectFlags) *connection {
	quiet := &app{print: &report.Printer{Out: io.Discard, Err: io.Discard}, log: a.log} // the warnings have been shown
	t, err := quiet.chooseCluster(f)
	if err != nil || f.sandbox {
		return nil
	}
	services, err := clients.ReadOnly(t.settings, clients.Options{Timeout: time.Duration(f.timeout), Log: a.log})
	if err != nil {
		return nil
	}
	return &connection{Services: services}
}
