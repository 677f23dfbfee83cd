package sources

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"

	"github.com/sluice-gitops/sluice/test/harness"
)

// Server is a running server of any kind of source.
type Server struct {
	// URL is the value for a spec's repo.
	URL string
	// CACert is the authority's PEM, if the server has TLS.
	CACert []byte
	// Secret is the data of a Secret that signs in, if the server asks for that.
	Secret map[string][]byte

	down                       atomic.Bool
	listings, downloads, bytes atomic.Int64
}

// Counts is what a server was asked for.
type Counts struct {
	// Listings are requests for refs, tags, manifests or an index.
	Listings int
	// Downloads are requests for a pack, a layer or a chart.
	Downloads int
	// Bytes is the size of all answers.
	Bytes int
}

// Take returns the counts since the last call.
func (s *Server) Take() Counts {
	return Counts{Listings: int(s.listings.Swap(0)), Downloads: int(s.downloads.Swap(0)), Bytes: int(s.bytes.Swap(0))}
}

// SetDown makes the server drop every request, or serve again.
func (s *Server) SetDown(down bool) { s.down.Store(down) }

// HTTPOptions describes an HTTP server. The zero value asks for nothing.
type HTTPOptions struct {
	// TLS serves HTTPS, with a certificate from a new authority.
	TLS bool
	// User and Password are asked for, if set.
	User, Password string
	// Cookie, as name=value, is asked for by a Git server, if set.
	Cookie string
	// App makes a Git server ask for one of that app's tokens.
	App *GitHubApp
}

func (o HTTPOptions) admits(r *http.Request) bool {
	user, password, _ := r.BasicAuth()
	switch {
	case o.App != nil:
		return user == "x-access-token" && o.App.valid(password)
	case o.Cookie != "":
		return r.Header.Get("Cookie") == o.Cookie
	}
	return o.User == "" || user == o.User && password == o.Password
}

// refuse repeats the credentials, as a careless server does.
func refuse(w http.ResponseWriter, r *http.Request) {
	_, password, _ := r.BasicAuth()
	http.Error(w, "refused "+password+" "+r.Header.Get("Authorization")+" "+r.Header.Get("Cookie"), http.StatusUnauthorized)
}

// serveHTTP starts the server and sets its URL.
func (s *Server) serveHTTP(t T, options HTTPOptions, handler http.HandlerFunc) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.down.Load() {
			panic(http.ErrAbortHandler)
		}
		handler(countedResponse{w, s}, r)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if options.TLS {
		authority := harness.NewAuthority("sources")
		server.TLS, s.CACert = authority.Issue("source").ServerConfig(), []byte(authority.PEM)
		server.StartTLS()
	} else {
		server.Start()
	}
	t.Cleanup(server.Close)
	s.URL = server.URL
	if options.User != "" {
		s.Secret = map[string][]byte{"username": []byte(options.User), "token": []byte(options.Password), "password": []byte(options.Password)}
	}
}

type countedResponse struct {
	http.ResponseWriter
	server *Server
}

func (c countedResponse) Write(p []byte) (int, error) {
	c.server.bytes.Add(int64(len(p)))
	return c.ResponseWriter.Write(p)
}

// serveTCP handles each connection, and returns the address.
func (s *Server) serveTCP(t T, handle func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	var running sync.WaitGroup
	var open sync.Map
	accepting := make(chan struct{})
	go func() {
		defer close(accepting)
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			open.Store(conn, conn)
			running.Go(func() {
				defer open.Delete(conn)
				defer conn.Close()
				if !s.down.Load() {
					handle(conn)
				}
			})
		}
	}()
	t.Cleanup(func() {
		listener.Close()
		<-accepting
		for conn := range open.Range {
			conn.(net.Conn).Close()
		}
		running.Wait()
	})
	return listener.Addr().String()
}
