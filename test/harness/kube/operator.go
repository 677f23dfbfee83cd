package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/sluice-gitops/sluice/test/harness"
)

// OperatorOptions says how to run the operator.
type OperatorOptions struct {
	// Flags follow the harness's own, and so win over them.
	Flags []string
	// Proxy, if set, stands between the operator and the API server.
	Proxy *Proxy
	// Webhook serves the webhook and registers the chart's configuration for it, until Close.
	// It covers the Proxy's namespaces, or else all.
	Webhook bool
	// Account is the chart's ServiceAccount to run as. Default OperatorAccount; --controllers=sync needs SyncAccount.
	Account string
	// NoWait returns at once, without waiting for /readyz.
	NoWait bool
}

// Operator is a running cmd/sluice-operator that has only the rights of the chart's ServiceAccount.
type Operator struct {
	// MetricsAddr and HealthAddr are the host:port of /metrics, and of /healthz and /readyz.
	MetricsAddr, HealthAddr string

	cmd        *exec.Cmd
	process    *harness.Process
	unregister func() error
}

// StartOperator starts an operator that sees every namespace, until the test ends.
func (c *Cluster) StartOperator(t testing.TB, flags ...string) *Operator {
	t.Helper()
	return c.StartOperatorWith(t, OperatorOptions{Flags: flags})
}

// StartOperatorWith starts an operator that ends with the test. A failed test shows the end of its log.
func (c *Cluster) StartOperatorWith(t testing.TB, options OperatorOptions) *Operator {
	t.Helper()
	o, err := c.RunOperator(t.Context(), harness.Binary(t, "sluice-operator"), options)
	must(t, err)
	t.Cleanup(func() {
		if err := o.Close(); err != nil {
			t.Error(err)
		}
		if t.Failed() {
			const tail = 8000
			log := o.Log()
			t.Logf("the operator's log ends:\n%s", log[max(0, len(log)-tail):])
		}
	})
	return o
}

// RunOperator starts a binary from [harness.Build] and waits until it is ready. The caller must Close it.
func (c *Cluster) RunOperator(ctx context.Context, binary string, options OperatorOptions) (*Operator, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var o *Operator
	err := harness.WithFreeAddrs(3, func(addrs []string) error {
		o = &Operator{MetricsAddr: addrs[0], HealthAddr: addrs[1]}
		if err := o.start(ctx, c, binary, addrs[2], options); err != nil {
			return errors.Join(err, o.Close())
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("start the operator: %w", err)
	}
	return o, nil
}

func (o *Operator) start(ctx context.Context, c *Cluster, binary, webhookAddr string, options OperatorOptions) error {
	dir, err := os.MkdirTemp(c.dir, "operator-")
	if err != nil {
		return err
	}
	token, err := c.Token(ctx, OperatorNamespace, cmp.Or(options.Account, OperatorAccount))
	if err != nil {
		return err
	}
	server, namespaces := c.Config, []string(nil)
	if p := options.Proxy; p != nil {
		server, namespaces = p.config, p.namespaces
	}
	kubeconfig, err := c.writeKubeconfig(server, clientcmdapi.AuthInfo{Token: token})
	if err != nil {
		return err
	}
	flags := []string{
		"--kubeconfig=" + kubeconfig, "--leader-election-namespace=" + OperatorNamespace,
		"--metrics-bind-address=" + o.MetricsAddr, "--health-probe-bind-address=" + o.HealthAddr, "--webhook-bind-address=" + webhookAddr,
	}
	var certificate []byte
	if options.Webhook {
		if certificate, err = writeCertificate(dir); err != nil {
			return err
		}
		flags = append(flags, "--enable-webhooks", "--webhook-cert-dir="+dir)
	}
	o.cmd = c.Command(context.Background(), binary, append(flags, options.Flags...)...)
	o.cmd.Env = append(o.cmd.Env, "KUBECONFIG="+kubeconfig) // Never the administrator's.
	if o.process, err = harness.StartProcess(o.cmd, filepath.Join(dir, "log")); err != nil {
		return err
	}
	if !options.NoWait {
		if err := o.process.Await(ctx, func() error { return o.Ready(ctx) }); err != nil {
			return err
		}
	}
	if options.Webhook {
		o.unregister, err = c.RegisterWebhook(ctx, webhookAddr, certificate, namespaces...)
	}
	return err
}

// Ready asks /readyz.
func (o *Operator) Ready(ctx context.Context) error {
	_, err := get(ctx, nil, "http://"+o.HealthAddr+"/readyz")
	return err
}

// Stop sends SIGTERM, as Kubernetes would, and is then [Operator.Wait].
func (o *Operator) Stop() error {
	_ = o.cmd.Process.Signal(syscall.SIGTERM) // It fails only if the process has ended.
	return o.Wait()
}

// Wait waits until the operator ends, and fails unless its exit code is 0. After some minutes it kills it.
func (o *Operator) Wait() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	ended := o.process.Await(ctx, func() error { return errors.New("waited for the operator to end") })
	o.Kill()
	if o.cmd.ProcessState.Success() {
		return nil
	}
	return ended
}

// Kill ends the operator at once, as a crash would. Its webhook stays registered.
func (o *Operator) Kill() { o.process.Stop() }

// Close kills the operator and unregisters its webhook.
func (o *Operator) Close() error {
	if o.process != nil {
		o.Kill()
	}
	if o.unregister == nil {
		return nil
	}
	return o.unregister()
}

// Log returns what the operator has written so far.
func (o *Operator) Log() string { return o.process.Log() }

// PID returns the process's ID.
func (o *Operator) PID() int { return o.cmd.Process.Pid }

// get returns the body of a 200 answer. A nil client is the default one.
func get(ctx context.Context, client *http.Client, url string) ([]byte, error) {
	if client == nil {
		client = http.DefaultClient
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", url, response.Status, body)
	}
	return body, err
}
