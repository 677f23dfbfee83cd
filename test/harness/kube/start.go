package kube

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/sluice-gitops/sluice/test/harness"
)

func (c *Cluster) start(ctx context.Context, programs map[string]string, server, etcd, etcdPeer string) (err error) {
	if c.dir, err = os.MkdirTemp("", "sluice-test-kube-"); err != nil {
		return err
	}
	if err := os.Mkdir(c.path("bin"), 0o755); err != nil {
		return err
	}
	for name, path := range programs {
		if err := os.Symlink(path, c.path("bin", name)); err != nil {
			return err
		}
	}
	if err := c.writeCredentials(server); err != nil {
		return err
	}
	if err := c.startAPIServer(ctx, server, etcd, etcdPeer); err != nil {
		return err
	}
	namespace := metav1.NamespaceDefault
	if !c.bare {
		namespace = OperatorNamespace
		if err := c.installChart(ctx); err != nil {
			return err
		}
	}
	// Last, because the garbage collector looks for new kinds only twice a minute.
	return c.serve(ctx, func() error {
		return c.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "default"}, &corev1.ServiceAccount{})
	}, "kube-controller-manager", "--kubeconfig", c.Kubeconfig, "--secure-port=0", "--leader-elect=false", "--kube-api-qps=200",
		"--controllers=namespace,garbagecollector,serviceaccount,clusterrole-aggregation")
}

func (c *Cluster) path(names ...string) string { return filepath.Join(c.dir, filepath.Join(names...)) }

// serve starts a server and waits until ready returns nil.
func (c *Cluster) serve(ctx context.Context, ready func() error, program string, args ...string) error {
	// Stop ends it, not ctx.
	server, err := harness.StartProcess(c.Command(context.Background(), program, args...), c.path(program+".log"))
	if err != nil {
		return err
	}
	c.servers = append(c.servers, server)
	return server.Await(ctx, ready)
}

func (c *Cluster) writeCredentials(server string) error {
	certificate, err := writeCertificate(c.dir)
	if err != nil {
		return err
	}
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	c.Config = &rest.Config{Host: "https://" + server, BearerToken: rand.Text(), TLSClientConfig: rest.TLSClientConfig{CAData: certificate}}
	c.Kubeconfig, err = c.writeKubeconfig(c.Config, clientcmdapi.AuthInfo{Token: c.Config.BearerToken})
	return errors.Join(err,
		os.WriteFile(c.path("accounts.key"), signingKey, 0o600),
		os.WriteFile(c.path("tokens.csv"), []byte(c.Config.BearerToken+",admin,admin,system:masters\n"), 0o600))
}

// writeCertificate makes tls.crt and tls.key for loopback in dir, and returns the PEM to trust.
func writeCertificate(dir string) ([]byte, error) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return nil, err
	}
	return certificate, errors.Join(
		os.WriteFile(filepath.Join(dir, "tls.crt"), certificate, 0o600),
		os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600))
}

func (c *Cluster) startAPIServer(ctx context.Context, server, etcd, etcdPeer string) error {
	etcd = "http://" + etcd
	err := c.serve(ctx, func() error {
		_, err := get(ctx, nil, etcd+"/health")
		return err
	}, "etcd", "--data-dir", c.path("etcd"), "--unsafe-no-fsync", "--log-level=warn",
		"--listen-client-urls", etcd, "--advertise-client-urls", etcd, "--listen-peer-urls", "http://"+etcdPeer)
	if err != nil {
		return err
	}
	host, port, err := net.SplitHostPort(server)
	if err != nil {
		return err
	}
	admin, err := rest.HTTPClientFor(c.Config)
	if err != nil {
		return err
	}
	err = c.serve(ctx, func() error {
		_, err := get(ctx, admin, c.Config.Host+"/readyz")
		return err
	}, "kube-apiserver", "--etcd-servers", etcd, "--bind-address", host, "--advertise-address", host, "--secure-port", port,
		"--tls-cert-file", c.path("tls.crt"), "--tls-private-key-file", c.path("tls.key"),
		"--token-auth-file", c.path("tokens.csv"), "--authorization-mode=RBAC",
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=127.0.10.0/24", "--service-account-issuer", c.Config.Host,
		"--service-account-key-file", c.path("accounts.key"), "--service-account-signing-key-file", c.path("accounts.key"))
	if err != nil {
		return err
	}
	c.Client, err = newClient(c.Config)
	return err
}

func (c *Cluster) installChart(ctx context.Context) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: OperatorNamespace, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	if err := c.Client.Create(ctx, namespace); err != nil {
		return err
	}
	if _, err := Output(c.Command(ctx, "helm", "install", Release, Chart, "--namespace", OperatorNamespace)); err != nil {
		return err
	}
	// Helm has cached the list of kinds, for kubectl too, from before it added ours.
	if err := os.RemoveAll(c.path(".kube", "cache")); err != nil {
		return err
	}
	// A CRD is served a moment after it is stored.
	return c.servers[len(c.servers)-1].Await(ctx, func() error {
		for _, list := range c.lists() {
			if err := c.Client.List(ctx, list); err != nil {
				return fmt.Errorf("list %s: %w", list.GetKind(), err)
			}
		}
		return nil
	})
}
