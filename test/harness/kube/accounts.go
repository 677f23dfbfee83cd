package kube

import (
	"context"
	"os"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Token returns a token of a ServiceAccount, which it creates if need be.
func (c *Cluster) Token(ctx context.Context, namespace, name string) (string, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	if err := c.Client.Create(ctx, account); client.IgnoreAlreadyExists(err) != nil {
		return "", err
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(24 * time.Hour / time.Second))}}
	err := c.Client.SubResource("token").Create(ctx, account, request)
	return request.Status.Token, err
}

// AccountKubeconfig returns the path of a kubeconfig for a ServiceAccount, which it creates if need be.
func (c *Cluster) AccountKubeconfig(t testing.TB, namespace, name string) string {
	t.Helper()
	token, err := c.Token(t.Context(), namespace, name)
	must(t, err)
	path, err := c.writeKubeconfig(c.Config, clientcmdapi.AuthInfo{Token: token})
	must(t, err)
	return path
}

// UserKubeconfig returns the path of a kubeconfig that impersonates a user.
func (c *Cluster) UserKubeconfig(t testing.TB, user string, groups ...string) string {
	t.Helper()
	path, err := c.writeKubeconfig(c.Config, clientcmdapi.AuthInfo{Token: c.Config.BearerToken, Impersonate: user, ImpersonateGroups: groups})
	must(t, err)
	return path
}

// ClientFor returns a client like [Cluster.Client] for a kubeconfig's user.
func ClientFor(t testing.TB, kubeconfig string) client.WithWatch {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	must(t, err)
	c, err := newClient(config)
	must(t, err)
	return c
}

func (c *Cluster) writeKubeconfig(server *rest.Config, user clientcmdapi.AuthInfo) (string, error) {
	file, err := os.CreateTemp(c.dir, "kubeconfig-")
	if err != nil {
		return "", err
	}
	defer file.Close()
	const name = "test"
	return file.Name(), clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: server.Host, CertificateAuthorityData: server.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: &user},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, file.Name())
}
