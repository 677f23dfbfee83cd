package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"

	"github.com/sluice-gitops/sluice/internal/sync/source/web"
)

// remote is a way to reach a repository.
type remote interface {
	connect(context.Context) (*connection, error)
	// Close ends idle connections.
	Close()
}

func newRemote(spec Spec) (remote, error) {
	spec.Auth = cmp.Or(spec.Auth, "none")
	switch spec.Auth {
	case "none", "token", "ssh", "cookiefile", "githubapp":
	default:
		return nil, web.UnknownAuth(spec.Auth, "none, token, ssh, cookiefile or githubapp")
	}
	// The library's error would quote the URL, which may hold a password.
	endpoint, err := transport.NewEndpoint(spec.Repo)
	switch {
	case err == nil && endpoint.Protocol == "file":
		return nil, errors.New("repo: local paths and file:// are refused: use an https://, http://, ssh:// or git:// URL")
	case err != nil || endpoint.Host == "" || strings.ContainsFunc(endpoint.Path, func(r rune) bool { return r < ' ' }):
		return nil, errors.New("repo is not a valid URL")
	case (endpoint.Protocol == "ssh") != (spec.Auth == "ssh"):
		return nil, errors.New("auth: ssh goes with a repo that starts with ssh:// or is like git@host:path, and no other auth does")
	case endpoint.Protocol == "http" || endpoint.Protocol == "https":
		return newHTTPRemote(spec)
	case spec.Proxy != "":
		return nil, errors.New("proxy works only with an https:// or http:// repo")
	case endpoint.Protocol == "ssh":
		return newSSHRemote(endpoint, spec.Secret)
	case endpoint.Protocol != "git":
		return nil, errors.New("repo must be an https://, http://, ssh:// or git:// URL")
	case spec.Auth != "none":
		return nil, errors.New("auth must be none with a git:// repo")
	}
	return daemon{addr: address(endpoint, 9418), path: endpoint.Path}, nil
}

func address(endpoint *transport.Endpoint, defaultPort int) string {
	return net.JoinHostPort(strings.Trim(endpoint.Host, "[]"), strconv.Itoa(cmp.Or(endpoint.Port, defaultPort)))
}

// dial opens a connection that closes when ctx ends or hangUp is called.
func dial(ctx context.Context, addr string) (conn net.Conn, hangUp func(), err error) {
	conn, err = (&net.Dialer{Timeout: web.DialTimeout}).DialContext(ctx, "tcp", addr)
	if err != nil {
		return nil, nil, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	return conn, func() { stop(); conn.Close() }, nil
}

// overStream holds the conversation on a stream that goes both ways.
func overStream(r io.Reader, w io.Writer, hangUp func()) *connection {
	asked := false
	return &connection{
		listing: r,
		send: func(request []byte) (io.Reader, error) {
			asked = true
			_, err := w.Write(request)
			return r, err
		},
		close: func() {
			if !asked {
				_, _ = w.Write(pktline.FlushPkt) // Spares the server's log a complaint.
			}
			hangUp()
		},
	}
}

// daemon is a repository at a git:// URL.
type daemon struct{ addr, path string }

func (d daemon) connect(ctx context.Context) (*connection, error) {
	var hello bytes.Buffer
	request := packp.GitProtoRequest{RequestCommand: service, Pathname: d.path, Host: strings.TrimSuffix(d.addr, ":9418")}
	if err := request.Encode(&hello); err != nil {
		return nil, fmt.Errorf("repo: %w", err)
	}
	conn, hangUp, err := dial(ctx, d.addr)
	if err != nil {
		return nil, err
	}
	if _, err := hello.WriteTo(conn); err != nil {
		hangUp()
		return nil, err
	}
	return overStream(conn, conn, hangUp), nil
}

func (daemon) Close() {}
