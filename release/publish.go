package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const checksumFile = "checksums.txt"

// publish moves the staged files into out, in place of the last release, and writes their checksums. It returns their names.
func publish(staged, out string) ([]string, error) {
	files, err := os.ReadDir(staged)
	if err != nil {
		return nil, err
	}
	if err := removeRelease(out); err != nil {
		return nil, err
	}
	var names []string
	var sums bytes.Buffer
	for _, file := range files {
		from := filepath.Join(staged, file.Name())
		data, err := os.ReadFile(from)
		if err == nil {
			err = os.Rename(from, filepath.Join(out, file.Name()))
		}
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), file.Name())
		names = append(names, file.Name())
	}
	return append(names, checksumFile), os.WriteFile(filepath.Join(out, checksumFile), sums.Bytes(), 0o644)
}

// removeRelease removes only sluice's files that the last checksums list, since dir may hold others.
func removeRelease(dir string) error {
	sums, err := os.ReadFile(filepath.Join(dir, checksumFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(sums)) {
		_, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if !strings.HasPrefix(name, cli) || name != filepath.Base(name) {
			continue
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
