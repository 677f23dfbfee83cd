package sources

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Repo is a Git repository on the branch main. Its servers show each change at once.
type Repo struct {
	// Dir is the working tree.
	Dir string

	t T
}

// repoPath is the path in every URL of a repository.
const repoPath = "/repo"

// NewRepo returns a repository without commits.
func NewRepo(t T) *Repo {
	t.Helper()
	r := &Repo{Dir: tempDir(t) + repoPath, t: t}
	must(t, os.Mkdir(r.Dir, 0o755))
	r.Git("init", "--quiet", "--initial-branch=main", "--template=")
	r.Git("config", "gc.auto", "0")
	return r
}

// Git runs git in the working tree, and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return run(r.t, r.command(args...))
}

// GitWithInput is [Repo.Git] with standard input.
func (r *Repo) GitWithInput(input string, args ...string) string {
	r.t.Helper()
	cmd := r.command(args...)
	cmd.Stdin = strings.NewReader(input)
	return run(r.t, cmd)
}

func (r *Repo) command(args ...string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = r.Dir, r.env()
	return cmd
}

// env holds none of the user's own Git settings.
func (r *Repo) env() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + r.parent(), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

func (r *Repo) parent() string { return filepath.Dir(r.Dir) }

// Commit changes some files, keeps the others, and returns the new commit's hash.
func (r *Repo) Commit(files Files) string {
	r.t.Helper()
	return r.commit(files)
}

// ForcePush is [Repo.Commit] in place of the last commit, which the repository then forgets.
func (r *Repo) ForcePush(files Files) string {
	r.t.Helper()
	hash := r.commit(files, "--amend")
	r.Git("reflog", "expire", "--expire=now", "--all")
	r.Git("gc", "--quiet", "--prune=now")
	return hash
}

func (r *Repo) commit(files Files, flags ...string) string {
	r.t.Helper()
	write(r.t, r.Dir, files)
	r.Git("add", "--all")
	r.Git(append([]string{"commit", "--quiet", "--allow-empty", "--message=Change"}, flags...)...)
	return r.Git("rev-parse", "HEAD")
}

// Tag puts an annotated tag on the last commit, or moves it there.
func (r *Repo) Tag(name string) {
	r.t.Helper()
	r.Git("tag", "--force", "--message="+name, name)
}
