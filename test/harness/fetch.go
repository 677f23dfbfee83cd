package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Read at start, because tests move to other folders and point HOME elsewhere.
var (
	startDir, errStartDir   = os.Getwd()
	userCache, errUserCache = os.UserCacheDir()
	startEnv                = os.Environ()
)

// cached returns the cache folder called name, which fill populates on first use.
// Other processes wait for it, and never see it half filled.
func cached(ctx context.Context, name string, fill func(dir string) error) (string, error) {
	if errUserCache != nil {
		return "", errUserCache
	}
	dir := filepath.Join(userCache, "sluice-test", name)
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}

	partial := dir + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return "", err
	}
	if err := os.Mkdir(partial, 0o755); err != nil {
		return "", err
	}
	if err := fill(partial); err != nil {
		return "", fmt.Errorf("fetch %s: %w", name, err)
	}
	return dir, os.Rename(partial, dir)
}

// program is something that the user has to install.
type program struct{ name, title, debian, homebrew string }

var (
	java  = program{"java", "Java 17 or later", "default-jre-headless", "openjdk"}
	maven = program{"mvn", "Maven", "maven", "maven"}
)

// find says how to install the program if it is missing.
func (p program) find() error {
	if _, err := exec.LookPath(p.name); err != nil {
		return fmt.Errorf("the test servers need %s, and %s is not on the PATH: run `apt-get install %s` or `brew install %s`",
			p.title, p.name, p.debian, p.homebrew)
	}
	return nil
}

// artifact is a Maven coordinate.
type artifact struct{ group, name, version string }

// fetchJars copies artifacts and all that they depend on into dir.
func fetchJars(ctx context.Context, dir string, artifacts ...artifact) error {
	if err := maven.find(); err != nil {
		return err
	}
	var pom strings.Builder
	pom.WriteString(`<project><modelVersion>4.0.0</modelVersion><groupId>sluice</groupId>` +
		`<artifactId>harness</artifactId><version>0</version><packaging>pom</packaging><dependencies>`)
	for _, a := range artifacts {
		fmt.Fprintf(&pom, "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>",
			a.group, a.name, a.version)
	}
	pom.WriteString("</dependencies></project>\n")
	if err := os.WriteFile(filepath.Join(dir, "pom.xml"), []byte(pom.String()), 0o644); err != nil {
		return err
	}
	_, err := output(ctx, dir, maven.name, "--quiet", "--batch-mode", "dependency:copy-dependencies", "-DoutputDirectory="+dir)
	return err
}
