package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/sluice-gitops/sluice/test/harness/kube"
	"github.com/sluice-gitops/sluice/test/harness/sources"
)

// fetchClock stands before a Git server, and notes when the poll began that led to a download.
type fetchClock struct {
	*httptest.Server
	url    string
	behind *sources.Server

	mu                  sync.Mutex
	poll, answer, fetch time.Time
}

func startFetchClock(git *sources.Server) (*fetchClock, error) {
	target, err := url.Parse(git.URL)
	if err != nil {
		return nil, err
	}
	c, forward := &fetchClock{behind: git}, httputil.NewSingleHostReverseProxy(&url.URL{Scheme: target.Scheme, Host: target.Host})
	c.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		// A poll may list the refs more than once, so it starts with the first listing after a pause.
		if r.Method == http.MethodGet && time.Since(c.answer) > syncPeriod/2 {
			c.poll = time.Now()
		} else if r.Method == http.MethodPost && c.fetch.IsZero() {
			c.fetch = c.poll
		}
		c.mu.Unlock()
		forward.ServeHTTP(w, r)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.answer = time.Now()
	}))
	c.url = c.URL + target.Path
	return c, nil
}

func (c *fetchClock) reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fetch = time.Time{}
}

// fetchStart returns the start of the first poll since reset that downloaded anything.
func (c *fetchClock) fetchStart() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.fetch
}

// awaitPolls waits for n more polls, and returns the downloads among them.
func (c *fetchClock) awaitPolls(ctx context.Context, n int) (downloads int, err error) {
	for c.behind.Take(); n > 0 && ctx.Err() == nil; {
		time.Sleep(syncPeriod / 4)
		counts := c.behind.Take()
		n, downloads = n-counts.Listings, downloads+counts.Downloads
	}
	return downloads, ctx.Err()
}

// whenSeen watches one object of syncNamespace, calls act if there is one, and returns when the object first passed the check.
func whenSeen[T client.Object](ctx context.Context, cluster *kube.Cluster, kind client.ObjectList, name string, act func(), check func(T) bool) (time.Time, error) {
	// The administrator's client may have a timeout, which would end the watch.
	config := *cluster.Config
	config.Timeout = operatorPatience
	watcher, err := client.NewWithWatch(&config, client.Options{Scheme: cluster.Client.Scheme(), Mapper: cluster.Client.RESTMapper()})
	if err != nil {
		return time.Time{}, err
	}
	// The cache of a quiet kind lags behind the newest version, and refuses a watch from there.
	fromCache := &client.ListOptions{Namespace: syncNamespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	events, err := watcher.Watch(ctx, kind, fromCache, client.MatchingFields{"metadata.name": name})
	if err != nil {
		return time.Time{}, err
	}
	defer events.Stop()
	seen := make(chan time.Time, 1)
	var refusal string
	go func() {
		defer close(seen)
		for event := range events.ResultChan() {
			if o, ok := event.Object.(T); ok && check(o) {
				seen <- time.Now()
				return
			}
			if status, ok := event.Object.(*metav1.Status); ok {
				refusal = ": " + status.Message
			}
		}
	}()
	if act != nil {
		act()
	}
	at, ok := <-seen
	if !ok {
		return at, fmt.Errorf("the watch on %s ended before it changed%s", name, refusal)
	}
	return at, nil
}
