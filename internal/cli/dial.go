package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/connect"
	"github.com/sluice-gitops/sluice/internal/diag"
	"github.com/sluice-gitops/sluice/internal/kafka"
	"github.com/sluice-gitops/sluice/internal/manifest"
	"github.com/sluice-gitops/sluice/internal/sandbox"
)

// connection is a signed-in link to a cluster or the simulator.
type connection struct {
	*connect.Services
	simulator *sandbox.Sandbox
}

func (c *connection) close() error {
	c.Close()
	if c.simulator != nil {
		return c.simulator.Close()
	}
	return nil
}

// dialing is a connection in the making.
type dialing struct {
	// problems are those of the cluster's credentials. With any, nothing is dialled.
	problems diag.Problems

	done     chan struct{}
	cancel   context.CancelFunc
	services *connect.Services
	err      error
}

// dial starts to connect, and returns at once.
func (a *app) dial(ctx context.Context, cluster *clusterDoc, req request) *dialing {
	settings, problems := connect.FromSpec(cluster.Object.Spec, func(ref api.Ref) (string, error) {
		return manifest.Resolve(ref, cluster.Source)
	})
	for i := range problems {
		problems[i].Position = cluster.Locate(problems[i].Field)
	}
	d := &dialing{problems: problems, err: problems.Err(), done: make(chan struct{})}
	ctx, d.cancel = context.WithCancel(ctx)
	go func() {
		defer close(d.done)
		if d.err == nil {
			d.services, d.err = a.connect(ctx, settings, req)
		}
	}()
	return d
}

func (d *dialing) wait() (*connection, error) {
	<-d.done
	d.cancel()
	return &connection{Services: d.services}, d.err
}

// abandon gives up a connection that may not even have been started.
func (d *dialing) abandon() {
	if d == nil {
		return
	}
	d.cancel()
	if c, err := d.wait(); err == nil {
		c.Close()
	}
}

func (a *app) connect(ctx context.Context, settings connect.Settings, req request) (*connect.Services, error) {
	open := connect.ReadOnly
	if req.writes {
		open = connect.ReadWrite
	}
	services, err := open(settings, connect.Options{Timeout: time.Duration(req.connect.timeout), Log: a.log})
	if err != nil {
		return nil, err
	}
	cluster, err := services.Kafka.Connect(ctx)
	if err != nil {
		services.Close()
		return nil, err
	}
	a.log.Info("connected", "clusterId", cluster.ID, "brokers", len(cluster.Brokers))
	return services, nil
}

func (a *app) dialSandbox(ctx context.Context, req request) (*connection, error) {
	fmt.Fprintln(a.print.Err, "sandbox: this is a simulator, not a real cluster; `sluice sandbox reset` empties it")
	starting, cancel := context.WithTimeout(ctx, time.Duration(req.connect.timeout))
	defer cancel()
	simulator, err := sandbox.Start(starting)
	if err != nil {
		return nil, err
	}
	services, err := a.connect(ctx, connect.Settings{Kafka: kafka.Config{Seeds: simulator.Seeds()}}, req)
	if err != nil {
		return nil, errors.Join(err, simulator.Close())
	}
	return &connection{services, simulator}, nil
}
