package kube

import (
	"cmp"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Request describes a request to the API server. As a pattern, its empty fields match anything.
type Request struct {
	// Verb is as in RBAC: get, list, watch, create, update, patch or delete.
	Verb string
	// Resource is as in RBAC, such as kafkatopics or kafkatopics/status. For discovery it is the path.
	Resource        string
	Namespace, Name string
}

// Write reports whether the request can change something.
func (r Request) Write() bool { return !slices.Contains([]string{"get", "list", "watch"}, r.Verb) }

func (r Request) matches(pattern Request) bool {
	return r == Request{
		cmp.Or(pattern.Verb, r.Verb), cmp.Or(pattern.Resource, r.Resource),
		cmp.Or(pattern.Namespace, r.Namespace), cmp.Or(pattern.Name, r.Name),
	}
}

// Proxy records requests to the API server, and fails or delays chosen ones. Callers keep their own identity.
type Proxy struct {
	cluster    *Cluster
	config     *rest.Config
	server     *httptest.Server
	namespaces []string
	closed     chan struct{}

	mu       sync.Mutex
	requests []Request
	rules    []*rule
}

// rule acts on the requests that match its pattern, or else on the events of such watches.
type rule struct {
	pattern Request
	act     func(Request) (status int)
	events  bool
}

// Proxy starts a proxy that ends with the test. Given namespaces, it hides custom resources
// in all others from lists and watches, so that tests can run their operators side by side.
func (c *Cluster) Proxy(t testing.TB, namespaces ...string) *Proxy {
	t.Helper()
	p, err := c.StartProxy(namespaces...)
	must(t, err)
	t.Cleanup(p.Close)
	return p
}

// StartProxy is [Cluster.Proxy] without a test. The caller must Close it.
func (c *Cluster) StartProxy(namespaces ...string) (*Proxy, error) {
	target, err := url.Parse(c.Config.Host)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(c.Config))
	if err != nil {
		return nil, err
	}
	p := &Proxy{cluster: c, namespaces: namespaces, closed: make(chan struct{})}
	quiet := log.New(io.Discard, "", 0) // Callers that are killed are no news.
	forward := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Accept-Encoding") // So that answers can be filtered.
			if p.filters(r.In) {
				r.Out.Header.Set("Accept", protobuf.ReplaceAllString(r.In.Header.Get("Accept"), ""))
			}
		},
		ModifyResponse: p.filter, Transport: transport, FlushInterval: -1, ErrorLog: quiet,
	}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.admit(w, describe(r)) {
			forward.ServeHTTP(w, r)
		}
	}))
	p.server.EnableHTTP2, p.server.Config.ErrorLog = true, quiet
	p.server.StartTLS() // Clients send tokens only over TLS.
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	p.config = &rest.Config{Host: p.server.URL, TLSClientConfig: rest.TLSClientConfig{CAData: certificate}}
	return p, nil
}

// Close releases what is held, and ends the proxy.
func (p *Proxy) Close() {
	close(p.closed)
	_ = p.server.Config.Close() // Ends watches, for which the next line would wait.
	p.server.Close()
}

// Kubeconfig returns the path of an administrator's kubeconfig that goes through the proxy.
func (p *Proxy) Kubeconfig(t testing.TB) string {
	t.Helper()
	path, err := p.cluster.writeKubeconfig(p.config, clientcmdapi.AuthInfo{Token: p.cluster.Config.BearerToken})
	must(t, err)
	return path
}

var requestInfo = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

func describe(r *http.Request) Request {
	info, err := requestInfo.NewRequestInfo(r)
	if err != nil || !info.IsResourceRequest {
		return Request{Verb: info.Verb, Resource: r.URL.Path}
	}
	if info.Subresource != "" {
		info.Resource += "/" + info.Subresource
	}
	return Request{info.Verb, info.Resource, info.Namespace, info.Name}
}

// admit records a request, and answers it if a rule says so.
func (p *Proxy) admit(w http.ResponseWriter, r Request) bool {
	p.mu.Lock()
	p.requests = append(p.requests, r)
	p.mu.Unlock()
	code := p.consult(r, false)
	if code == 0 {
		return true
	}
	status := apierrors.NewGenericServerResponse(code, r.Verb, schema.GroupResource{Resource: r.Resource}, r.Name, "injected failure", 0, false).Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(status) // The caller may be gone.
	return false
}

func (p *Proxy) consult(r Request, events bool) (status int) {
	p.mu.Lock()
	rules := slices.Clone(p.rules)
	p.mu.Unlock()
	for _, rule := range rules {
		if status == 0 && rule.events == events && r.matches(rule.pattern) {
			status = rule.act(r)
		}
	}
	return status
}

func (p *Proxy) add(added *rule) (remove func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = append(p.rules, added)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.rules = slices.DeleteFunc(p.rules, func(r *rule) bool { return r == added })
	}
}

// Intercept calls act, maybe concurrently, before each matching request. It may block.
// It returns an HTTP status to answer with, or 0 to let the request pass.
func (p *Proxy) Intercept(pattern Request, act func(Request) (status int)) (remove func()) {
	return p.add(&rule{pattern: pattern, act: act})
}

// Fail answers matching requests with an HTTP status.
func (p *Proxy) Fail(pattern Request, status int) (remove func()) {
	return p.Intercept(pattern, func(Request) int { return status })
}

// Disconnect ends all connections, watches too, and breaks off every request until reconnect is called.
func (p *Proxy) Disconnect() (reconnect func()) {
	reconnect = p.Intercept(Request{}, func(Request) int { panic(http.ErrAbortHandler) })
	p.server.CloseClientConnections()
	return reconnect
}

// Hold makes matching requests wait until release is called. They are counted on arrival.
func (p *Proxy) Hold(pattern Request) (release func()) { return p.hold(pattern, false) }

// HoldEvents stalls the watches on a resource, open ones too, so that the caller's cache lags until release is called.
func (p *Proxy) HoldEvents(resource string) (release func()) {
	return p.hold(Request{Resource: resource}, true)
}

func (p *Proxy) hold(pattern Request, events bool) (release func()) {
	released := make(chan struct{})
	remove := p.add(&rule{pattern: pattern, events: events, act: func(Request) int {
		select {
		case <-released:
		case <-p.closed:
		}
		return 0
	}})
	return sync.OnceFunc(func() {
		remove()
		close(released)
	})
}

// Requests returns the matching requests since the last Reset, in order.
func (p *Proxy) Requests(pattern Request) []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.requests), func(r Request) bool { return !r.matches(pattern) })
}

// Count returns the number of [Proxy.Requests].
func (p *Proxy) Count(pattern Request) int { return len(p.Requests(pattern)) }

// Writes returns the requests since the last Reset that can change something.
func (p *Proxy) Writes() []Request {
	return slices.DeleteFunc(p.Requests(Request{}), func(r Request) bool { return !r.Write() })
}

// Reset forgets the requests so far. Rules stay.
func (p *Proxy) Reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = nil
}
