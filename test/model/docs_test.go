package model

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const root = "../.."

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(root, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestTheTestsThatTheManualNamesExist(t *testing.T) {
	defined, definition := map[string]bool{}, regexp.MustCompile(`(?m)^func ((?:Test|Fuzz)\w+)\(`)
	for _, dir := range []string{"internal", "test"} {
		err := fs.WalkDir(os.DirFS(root), dir, func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, "_test.go") {
				for _, m := range definition.FindAllStringSubmatch(read(t, path), -1) {
					defined[filepath.Base(filepath.Dir(path))+"."+m[1]] = true
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	named := regexp.MustCompile("`([a-z0-9.]*(?:Test|Fuzz)[A-Z]\\w*)`").FindAllStringSubmatch(read(t, "docs/reliability.md"), -1)
	if len(named) == 0 {
		t.Fatal("docs/reliability.md names no test")
	}
	for _, m := range named {
		if !defined[m[1]] {
			t.Errorf("docs/reliability.md names %s, and no folder.TestName is called that", m[1])
		}
	}
}
