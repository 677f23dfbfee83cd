// Package faults breaks the CLI, the operator, the network and the servers in the middle of one
// seeded edit, on three Apache Kafka nodes that are all controllers, and judges what comes of it.
//
// Each test has one fault by default. To try more, or others:
//
//	go test ./test/faults -rounds 5 -seed 100
package faults

import (
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/kube"
)

var (
	rounds    = flag.Uint64("rounds", 1, "how many faults of each kind to try")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first round; each further one takes the next")
)

func TestMain(m *testing.M) {
	// These tests mostly wait for servers, so the default of one per core is too few.
	if err := flag.Set("test.parallel", "6"); err != nil {
		panic(err)
	}
	kube.Main(m)
}

// patience bounds every wait, and is the --timeout of a run that has to succeed.
const patience = 3 * time.Minute

var threeNodes = harness.KafkaOptions{Brokers: 3, Quorum: true}

// round is one try of one test. All that varies is drawn from its dice.
type round struct {
	*testing.T
	dice  *rand.Rand
	kafka *harness.Kafka
}

// eachRound plays the rounds of a test, one after another.
func eachRound(t *testing.T, play func(round)) {
	name := fnv.New64()
	name.Write([]byte(t.Name()))
	for seed := *firstSeed; seed < *firstSeed+*rounds && !t.Failed(); seed++ {
		repeat := fmt.Sprintf("go test ./test/faults -run '^%s$' -seed %d", strings.ReplaceAll(t.Name(), "/", "$/^"), seed)
		passed := t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			play(round{t, rand.New(rand.NewPCG(seed, name.Sum64())), harness.SharedKafka(t, threeNodes)})
		})
		if !passed {
			t.Log("to repeat:", repeat)
		}
	}
}

// startAll saves time by starting and building side by side. Whoever needs a part next is told of its failure.
func startAll(t *testing.T) {
	var wg sync.WaitGroup
	wg.Go(func() { harness.SharedKafka(t, threeNodes) })
	wg.Go(func() { kube.Shared(t) })
	wg.Go(func() {
		harness.Binary(t, "sluice")
		harness.Binary(t, "sluice-operator")
	})
	wg.Wait()
}

func oneOf[T any](r round, choices ...T) T { return choices[r.dice.IntN(len(choices))] }

// between draws from low to high, both included.
func (r round) between(low, high int) int { return low + r.dice.IntN(high-low+1) }

func (r round) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// eventually calls check until it returns nil.
func (r round) eventually(check func() error) {
	r.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		if err := check(); err == nil || time.Now().After(deadline) {
			r.must(err)
			return
		}
	}
}

// await waits until event is closed.
func (r round) await(what string, event <-chan struct{}) {
	r.Helper()
	select {
	case <-event:
	case <-time.After(patience):
		r.Fatalf("waited in vain for %s", what)
	}
}
