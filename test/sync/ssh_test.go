package sync

import (
	"fmt"
	"strings"
	"testing"
)

func TestARepositoryIsSyncedOverSSH(t *testing.T) {
	f := newFixture(t)
	a, b := configMap("a"), configMap("b")
	r := f.newRepo(a)
	r.server = r.git.ServeOverSSH()
	manifest := r.repoSync("s", "")
	manifest.body = strings.Replace(manifest.body, "auth: none", "auth: ssh, secretRef: {name: key}", 1)
	f.apply(grant("edit", manifest), secret("key", fmt.Sprintf("ssh: %q, known_hosts: %q", r.server.Secret["ssh"], r.server.Secret["known_hosts"])))
	s := f.create(manifest)
	s.synced(r.head)
	f.want(alive, a)
	s.synced(r.commitFiles(without(a), b))
	f.want(gone, a)
	f.want(alive, b)
}
