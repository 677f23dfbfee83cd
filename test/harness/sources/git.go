package sources

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"os/exec"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// ServeDaemon serves the repository at a git:// URL, by git daemon.
func (r *Repo) ServeDaemon() *Server {
	r.t.Helper()
	s := &Server{}
	s.URL = "git://" + s.serveTCP(r.t, func(conn net.Conn) {
		_ = s.converse(r.command("daemon", "--inetd", "--export-all", "--log-destination=none", "--base-path="+r.parent()), conn)
	}) + repoPath
	return s
}

// ServeOverHTTP serves the repository by git http-backend.
func (r *Repo) ServeOverHTTP(options HTTPOptions) *Server {
	r.t.Helper()
	git, err := exec.LookPath("git")
	must(r.t, err)
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Dir: r.Dir, Stderr: io.Discard,
		Env: append(r.env(), "GIT_PROJECT_ROOT="+r.parent(), "GIT_HTTP_EXPORT_ALL=1"),
	}
	s := &Server{}
	s.serveHTTP(r.t, options, func(w http.ResponseWriter, request *http.Request) {
		switch {
		case !options.admits(request):
			refuse(w, request)
			return
		case request.Method == http.MethodGet:
			s.listings.Add(1)
		default:
			s.downloads.Add(1)
		}
		backend.ServeHTTP(w, request)
	})
	s.URL += repoPath
	if name, value, ok := strings.Cut(options.Cookie, "="); ok {
		s.Secret = map[string][]byte{"cookie_file": fmt.Appendf(nil, "# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tFALSE\t0\t%s\t%s\n", name, value)}
	}
	if options.App != nil {
		s.Secret = options.App.Secret()
	}
	return s
}

// ServeOverSSH serves the repository by git upload-pack, behind Go's SSH server. The Secret has the
// keys ssh and known_hosts.
func (r *Repo) ServeOverSSH() *Server {
	r.t.Helper()
	host, _ := newSSHKey(r.t)
	user, userPEM := newSSHKey(r.t)
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(key.Marshal(), user.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return &ssh.Permissions{}, nil
	}}
	config.AddHostKey(host)
	s := &Server{}
	addr := s.serveTCP(r.t, func(conn net.Conn) {
		_, channels, requests, err := ssh.NewServerConn(conn, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		for offer := range channels {
			if channel, requests, err := offer.Accept(); err == nil {
				r.sshSession(s, channel, requests)
			}
		}
	})
	s.URL = "ssh://git@" + addr + repoPath
	s.Secret = map[string][]byte{"ssh": userPEM, "known_hosts": []byte(knownhosts.Line([]string{addr}, host.PublicKey()) + "\n")}
	return s
}

func (r *Repo) sshSession(s *Server, channel ssh.Channel, requests <-chan *ssh.Request) {
	defer channel.Close()
	for request := range requests {
		var run struct{ Command string }
		ok := request.Type == "exec" && ssh.Unmarshal(request.Payload, &run) == nil
		if _ = request.Reply(ok, nil); !ok {
			continue
		}
		var exit struct{ Status uint32 }
		if run.Command != "git-upload-pack '"+repoPath+"'" {
			fmt.Fprintln(channel.Stderr(), "no such repository")
			exit.Status = 1
		} else if s.converse(r.command("upload-pack", "."), channel) != nil {
			exit.Status = 1
		}
		_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(exit))
		return
	}
}

func newSSHKey(t T) (ssh.Signer, []byte) {
	t.Helper()
	_, key, err := ed25519.GenerateKey(nil)
	must(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	must(t, err)
	block, err := ssh.MarshalPrivateKey(key, "")
	must(t, err)
	return signer, pem.EncodeToMemory(block)
}

// converse joins a client to a git command, and counts what passes.
func (s *Server) converse(cmd *exec.Cmd, client io.ReadWriter) error {
	s.listings.Add(1)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	cmd.Stdout = writerFunc(func(p []byte) (int, error) {
		s.bytes.Add(int64(len(p)))
		return client.Write(p)
	})
	go func() {
		defer stdin.Close()
		_, _ = io.Copy(writerFunc(func(p []byte) (int, error) {
			if bytes.HasSuffix(p, []byte("done\n")) {
				s.downloads.Add(1)
			}
			return stdin.Write(p)
		}), client)
	}()
	return cmd.Run()
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
