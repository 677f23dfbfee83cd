package mds

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
)

// Fault is what happens to a call in place of its answer.
type Fault struct {
	// When picks the calls; nil picks all. It runs for one call at a time.
	When func(Request) bool
	// Times is how many calls meet the fault; 0 is no limit.
	Times int

	// Status is answered, with RetryAfter as that header. Without one, the connection is closed.
	Status     int
	RetryAfter string
	// Mute keeps the connection open and says nothing.
	Mute bool
	// CarryOut makes the call take effect first.
	CarryOut bool
}

type fault struct {
	Fault
	met int
}

// Inject adds a fault until remove is called. The zero Fault is a server that is down.
func (s *Server) Inject(f Fault) (remove func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	added := &fault{Fault: f}
	s.faults = append(s.faults, added)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.faults = slices.DeleteFunc(s.faults, func(other *fault) bool { return other == added })
	}
}

// record notes a call, and returns the fault that it meets, if any.
func (s *Server) record(r *http.Request) *fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	request := Request{r.Method, strings.TrimPrefix(r.URL.Path, root)}
	s.requests = append(s.requests, request)
	for _, f := range s.faults {
		if (f.Times == 0 || f.met < f.Times) && (f.When == nil || f.When(request)) {
			f.met++
			return f
		}
	}
	return nil
}

// guard puts the faults and the sign-in before the API.
func (s *Server) guard(api http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Only once the body is read does the server notice a client that gives up.
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		f := s.record(r)
		if f != nil && f.CarryOut {
			api.ServeHTTP(httptest.NewRecorder(), r)
		}
		switch {
		case f == nil && s.signedIn(r):
			api.ServeHTTP(w, r)
		case f == nil:
			// The credentials are repeated, as a careless gateway would.
			_, password, _ := r.BasicAuth()
			refuse(http.StatusUnauthorized, "not accepted: %s %s", r.Header.Get("Authorization"), password).write(w)
		case f.Status != 0:
			if f.RetryAfter != "" {
				w.Header().Set("Retry-After", f.RetryAfter)
			}
			refuse(f.Status, "injected").write(w)
		default:
			if f.Mute {
				select {
				case <-r.Context().Done():
				case <-s.stopping:
				}
			}
			panic(http.ErrAbortHandler)
		}
	})
}

func (s *Server) signedIn(r *http.Request) bool {
	o := s.options
	if user, password, ok := r.BasicAuth(); ok {
		return o.Username != "" && user == o.Username && password == o.Password
	}
	if header := r.Header.Get("Authorization"); header != "" {
		return o.Token != "" && header == "Bearer "+o.Token
	}
	return o.Username == "" && o.Token == ""
}
