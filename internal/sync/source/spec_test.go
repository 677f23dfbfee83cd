package source_test

import (
	"testing"

	"github.com/sluice-gitops/sluice/internal/sync/source"
)

func TestBadSpecs(t *testing.T) {
	const web, host = "https://127.0.0.1/r", "127.0.0.1:1"
	git := func(g source.Git) source.Spec { return source.Spec{Git: &g} }
	helm := func(h source.Helm) source.Spec { h.Repo, h.Chart = web, h.Chart+"app"; return source.Spec{Helm: &h} }
	for _, c := range []struct {
		spec source.Spec
		want string
	}{
		{source.Spec{}, "exactly one"},
		{source.Spec{Git: &source.Git{Repo: web}, OCI: &source.OCI{}}, "exactly one"},
		{git(source.Git{Repo: "file://" + t.TempDir()}), "local paths"},
		{git(source.Git{Repo: t.TempDir()}), "local paths"},
		{git(source.Git{Repo: "../repo"}), "local paths"},
		{git(source.Git{Repo: "ftp://127.0.0.1/r"}), "must be an https://"},
		{git(source.Git{Repo: "https://me:s3cret/%@127.0.0.1/r"}), "not a valid URL"},
		{git(source.Git{Repo: web, Dir: "a/../../b"}), "dir leads outside"},
		{git(source.Git{Repo: web, Auth: "gcenode"}), "Google Cloud"},
		{git(source.Git{Repo: web, Auth: "Token"}), "unknown"},
		{git(source.Git{Repo: web, Auth: "ssh"}), "ssh goes with"},
		{git(source.Git{Repo: "git@127.0.0.1:r"}), "ssh goes with"},
		{git(source.Git{Repo: "git://127.0.0.1/r", Auth: "token"}), "auth must be none"},
		{git(source.Git{Repo: "git://127.0.0.1/r", Proxy: host}), "proxy works only"},
		{git(source.Git{Repo: web, Proxy: "http://me:s3cret%@" + host}), "the proxy is not"},
		{git(source.Git{Repo: web, CACert: []byte{}}), "no PEM certificate"},
		{git(source.Git{Repo: web, Auth: "token", Secret: with(nil, "token", "s3cret")}), `needs the key "username"`},
		{git(source.Git{Repo: web, Auth: "cookiefile", Secret: with(nil, "cookie_file", "o=s3cret")}), "line 1 of cookie_file"},
		{git(source.Git{Repo: web, Auth: "githubapp", Secret: with(nil, "github-app-base-url", web)}), `needs the key "github-app-private-key"`},
		{source.Spec{OCI: &source.OCI{}}, "image must be"},
		{source.Spec{OCI: &source.OCI{Image: "me:s3cret@" + host + "/config"}}, "image must be"},
		{source.Spec{OCI: &source.OCI{Image: host + "/config", Auth: "token", Secret: with(nil, "username", "me")}}, `needs the key "password"`},
		{source.Spec{Helm: &source.Helm{Repo: "file:///charts", Chart: "app"}}, "repo must be"},
		{source.Spec{Helm: &source.Helm{Repo: "oci://me:s3cret@" + host, Chart: "app"}}, "repo must be"},
		{helm(source.Helm{Version: "newest"}), "not a version"},
		{helm(source.Helm{ReleaseName: "No Good"}), "releaseName"},
		{helm(source.Helm{ValuesFiles: [][]byte{nil, []byte("a: 1\nb: *s3cret")}}), "valuesFileRefs[1]:2: invalid YAML"},
		{helm(source.Helm{Values: []byte(`["s3cret"]`)}), "values must be a map"},
	} {
		_, err := source.New(c.spec)
		checkErrors(t, err, source.CodeInvalidSpec, c.want)
	}
}

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:p@ss/w@host/r.git":  "https://host/r.git",
		"https://token@host/r?sig=x":    "https://host/r",
		"https://host:8443/team@2/r":    "https://host:8443/team@2/r",
		"ssh://git@host:22/r":           "ssh://git@host:22/r",
		"ssh://git:pass@host/r":         "ssh://host/r",
		"git@host:r":                    "git@host:r",
		"host:5000/config@sha256:ab":    "host:5000/config@sha256:ab",
		"me:pass@host/config@sha256:ab": "host/config@sha256:ab",
	} {
		same(t, address, source.Redact(address), want)
	}
}
