// Package harness runs real servers on loopback for tests and benchmarks.
//
// A test package calls [Main] from its TestMain. Its tests get a cluster from
// [SharedKafka], keep apart with [Prefix], and check results with [Admin].
// A server that cannot start fails the test; nothing is skipped.
package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Main runs a package's tests, ends what they shared, and exits.
func Main(m *testing.M) { os.Exit(Suite{m}.Run()) }

// Suite is [Main] for a runner that exits by itself, such as testscript.Main.
type Suite struct{ M *testing.M }

// Run runs the tests, ends what they shared, and returns the exit code.
func (s Suite) Run() int {
	suite.running.Store(true)
	defer func() {
		suite.mu.Lock()
		defer suite.mu.Unlock()
		for _, release := range slices.Backward(suite.releases) {
			release()
		}
	}()
	return s.M.Run()
}

// suite is what the tests of one binary have in common.
var suite struct {
	running  atomic.Bool
	prefixes atomic.Int64

	mu       sync.Mutex
	releases []func()
}

// pool holds values that are made on first use and last until the suite ends.
type pool[T any] struct {
	mu     sync.Mutex
	values map[string]func() (T, error)
}

// get returns the value for key. A failure is kept too, so that later tests fail at once.
func (p *pool[T]) get(t testing.TB, key string, create func() (T, error), release func(T)) T {
	t.Helper()
	if !suite.running.Load() {
		t.Fatal("this package needs: func TestMain(m *testing.M) { harness.Main(m) }")
	}
	p.mu.Lock()
	if p.values == nil {
		p.values = map[string]func() (T, error){}
	}
	once, ok := p.values[key]
	if !ok {
		once = sync.OnceValues(func() (T, error) {
			value, err := create()
			if err == nil {
				suite.mu.Lock()
				defer suite.mu.Unlock()
				suite.releases = append(suite.releases, func() { release(value) })
			}
			return value, err
		})
		p.values[key] = once
	}
	p.mu.Unlock()

	value, err := once()
	if err != nil {
		t.Fatal(err)
	}
	return value
}

var notAlphanumeric = regexp.MustCompile(`[^a-z0-9]+`)

// Prefix returns a new start for names, such as "t007-prune-keeps-deny-". It is
// valid in Kafka and Kubernetes names, and no prefix starts with another.
func Prefix(t testing.TB) string {
	const hintLength = 20
	hint := notAlphanumeric.ReplaceAllString(strings.ToLower(strings.TrimPrefix(t.Name(), "Test")), "-")
	hint = strings.Trim(hint[:min(len(hint), hintLength)], "-")
	return fmt.Sprintf("t%03d-%s-", suite.prefixes.Add(1), hint)
}

// patience bounds a wait for a running server. It is generous because test machines are often overloaded.
const patience = time.Minute

// Eventually calls check until it returns nil. After a minute it fails the test with the last error.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := poll(ctx, check); err != nil {
		t.Fatal(err)
	}
}

// poll calls check until it returns nil or ctx ends.
func poll(ctx context.Context, check func() error) error {
	for {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return errors.Join(err, context.Cause(ctx))
		case <-time.After(20 * time.Millisecond):
		}
	}
}
