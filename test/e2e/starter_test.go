package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/sluice-gitops/sluice/test/harness"
)

// starter is a Git repository that init has written, on a cluster where only a reviewed change passes a gate.
type starter struct{ *fixture }

func newStarter(t *testing.T, documents ...string) starter {
	s := starter{newFixture(t)}
	s.shell(exitOK, `git init -q -b main && git init -q --bare .git/origin && git remote add origin .git/origin && sluice init`)
	s.configure("safety: {approvals: Required}")
	if log := s.merge(exitOK, documents...); strings.Contains(log, "Not from this edit") {
		t.Errorf("the first commit is taken for drift:\n%s", log)
	}
	return s
}

func (s starter) shell(exit int, script string, env ...string) string {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), "bash", "-ec", script)
	cmd.Dir = s.dir
	cmd.Env = append([]string{
		"PATH=" + filepath.Dir(harness.Binary(s.t, "sluice")) + ":" + os.Getenv("PATH"), "HOME=" + s.dir, "SLUICE_NO_PROGRESS=1", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false", // it would outlive the test
	}, mapped(env, s.expand)...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != exit {
		s.t.Fatalf("%s\nends with %v, want exit code %d:\n%s", script, err, exit, out)
	}
	return s.fold(string(out))
}

// job runs the apply job.
func (s starter) job(exit int, inputs ...string) string {
	s.t.Helper()
	return s.shell(exit, "bash ci/sluice.sh apply", inputs...)
}

func (s starter) merge(exit int, documents ...string) string {
	s.t.Helper()
	s.declare(documents...)
	s.shell(exitOK, "git add -A && git commit -qm edit")
	return s.job(exit)
}

func (s starter) wantRefAt(commit string) {
	s.t.Helper()
	wantSame(s.t, "the ref", s.shell(exitOK, "git -C .git/origin rev-parse refs/sluice/base"), s.shell(exitOK, "git rev-parse "+commit))
}

var changeID = regexp.MustCompile(`\b[0-9a-f]{16}\b`)

func approve(text string) string {
	return "APPROVE=" + strings.Join(changeID.FindAllString(text, -1), " ")
}

func TestTheStarterDeletesOnlyTheTopicThatIsApproved(t *testing.T) {
	s := newStarter(t, topic("~ledger", "partitions: 1"), topic("~trial", "partitions: 1"))
	s.admin.Produce(s.expand("~ledger"), "a", "b")
	log := s.merge(exitBlocked, topic("~ledger", "ensure: Absent"), topic("~trial", "ensure: Absent"))
	s.wantTopics("~ledger", "~trial")

	_, trial, _ := strings.Cut(log, "KafkaTopic default/~trial")
	s.job(exitBlocked, "APPROVE="+changeID.FindString(trial))
	s.wantTopics("~ledger")
	wantSame(t, "the records", s.admin.Values(s.expand("~ledger")), []string{"a", "b"})
}

func TestTheStarterUndoesARevertedChange(t *testing.T) {
	orders, ledger := topic("~orders", "partitions: 1"), topic("~ledger", "partitions: 1")
	const change = "partitions: 1, config: {max.message.bytes: 2000000}, access: {producers: [{principal: User:~app}]}"
	s := newStarter(t, orders, ledger)
	before := s.estate()

	s.merge(exitOK, topic("~orders", change), ledger)
	s.wantTopic("~orders", live{Overrides: configs{"max.message.bytes": "2000000"}})
	s.shell(exitOK, "git revert --no-edit HEAD")
	s.job(exitBlocked)
	s.wantRefAt("HEAD^")

	// While that undo waits, another change comes and goes, which the ref's commit knows nothing of.
	s.merge(exitBlocked, orders, topic("~ledger", change))
	s.wantTopic("~ledger", live{Overrides: configs{"max.message.bytes": "2000000"}})
	s.shell(exitOK, "git revert --no-edit HEAD")
	log := s.job(exitBlocked)
	s.wantRefAt("HEAD^^^")

	const first, second = "UpdateTopicConfig ~orders", "UpdateTopicConfig ~ledger"
	wantText(t, "the nightly job", s.shell(exitDrift, "bash ci/sluice.sh verify"), "These undos wait", first, second)
	wantText(t, "a later plan", s.shell(exitOK, "bash ci/sluice.sh plan HEAD"), "Undos of earlier merges", "DeleteAcl Allow User:~app")

	if log = s.job(exitOK, approve(log)); strings.Contains(log, "matches no change") {
		t.Errorf("a valid ID is called stale:\n%s", log)
	}
	s.shell(exitOK, "bash ci/sluice.sh verify")
	s.wantUnchanged(before)
	s.wantRefAt("HEAD")
}

func TestTheStarterKeepsAnAdoptedHotFixAndRotatesAPassword(t *testing.T) {
	s := newStarter(t, topic("~orders", "partitions: 1, config: {retention.ms: 3600000}"))
	s.admin.SetConfig(s.expand("~orders"), "retention.ms", "7200000")
	s.shell(exitDrift, "bash ci/sluice.sh verify")

	s.run("adopt").want(exitOK)
	wantSame(t, "git diff", s.shell(exitOK, "git diff --numstat"), "1\t1\t"+manifestFile+"\n")

	s.admin.CreateUser(s.expand("~app"), "old-password")
	s.write("manifests/user.yaml", resource("KafkaUser", "~app", "password: {valueFrom: {env: APP_PASSWORD}}"))
	s.shell(exitOK, "git add -A && git commit -qm adopt")
	s.job(exitOK, "ROTATE_PASSWORD=~app", "APP_PASSWORD="+marker)
	s.wantPassword("~app", kadm.ScramSha512, marker)
	s.wantTopic("~orders", live{Overrides: configs{"retention.ms": "7200000"}})
}
