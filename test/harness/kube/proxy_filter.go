package kube

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// The groups of custom resources have a dot, and are not Kubernetes' own.
var custom, builtIn = regexp.MustCompile(`^/apis/[^/]+\.`), regexp.MustCompile(`^/apis/[^/]+\.k8s\.io/`)

// protobuf matches a choice in an Accept header that has another after it. Clients ask for metadata in that form.
var protobuf = regexp.MustCompile(`application/vnd\.kubernetes\.protobuf[^,]*,`)

func (p *Proxy) filters(r *http.Request) bool {
	return len(p.namespaces) > 0 && custom.MatchString(r.URL.Path) && !builtIn.MatchString(r.URL.Path)
}

// filter hides other tests' resources from an answer, and lets HoldEvents stall a watch.
func (p *Proxy) filter(response *http.Response) error {
	r := describe(response.Request)
	if response.StatusCode != http.StatusOK || r.Verb != "list" && r.Verb != "watch" {
		return nil
	}
	if r.Verb == "watch" {
		response.Body = &stalling{response.Body, func() { p.consult(r, true) }}
	}
	if !p.filters(response.Request) {
		return nil
	}
	if format := response.Header.Get("Content-Type"); !strings.HasPrefix(format, "application/json") {
		return fmt.Errorf("cannot filter %s", format)
	}
	filtered := &rewriting{Closer: response.Body, decoder: json.NewDecoder(response.Body), rewrite: p.filterList}
	if r.Verb == "watch" {
		filtered.rewrite = p.filterEvent
	}
	response.Body, response.ContentLength = filtered, -1
	response.Header.Del("Content-Length")
	return nil
}

// document is a list or a watch event.
type document map[string]json.RawMessage

func (p *Proxy) filterList(list document) (keep bool, err error) {
	var items []json.RawMessage
	if err := json.Unmarshal(list["items"], &items); err != nil {
		return false, err
	}
	list["items"], err = json.Marshal(slices.DeleteFunc(items, p.hides))
	return true, err
}

func (p *Proxy) filterEvent(event document) (keep bool, err error) {
	return !p.hides(event["object"]), nil
}

func (p *Proxy) hides(object json.RawMessage) bool {
	var o struct{ Metadata struct{ Namespace string } }
	// Bookmarks and errors have no namespace.
	return json.Unmarshal(object, &o) == nil && o.Metadata.Namespace != "" && !slices.Contains(p.namespaces, o.Metadata.Namespace)
}

// stalling calls wait before it hands on what it has read.
type stalling struct {
	io.ReadCloser
	wait func()
}

func (s *stalling) Read(buffer []byte) (int, error) {
	defer s.wait()
	return s.ReadCloser.Read(buffer)
}

// rewriting changes or drops each document of a stream.
type rewriting struct {
	io.Closer
	decoder *json.Decoder
	rewrite func(document) (keep bool, err error)
	pending bytes.Buffer
}

func (r *rewriting) Read(buffer []byte) (int, error) {
	for r.pending.Len() == 0 {
		var d document
		if err := r.decoder.Decode(&d); err != nil {
			return 0, err
		}
		keep, err := r.rewrite(d)
		if keep && err == nil {
			err = json.NewEncoder(&r.pending).Encode(d)
		}
		if err != nil {
			return 0, err
		}
	}
	return r.pending.Read(buffer)
}
