package kafka

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/sluice-gitops/sluice/internal/state"
)

// readChunks reads keys in chunks, all at once. A chunk that fails leaves only its own keys unknown.
func readChunks[K comparable, V any](ctx context.Context, keys []K, size int, read func(context.Context, []K) (state.Readings[K, V], error)) state.Readings[K, V] {
	var (
		wg  sync.WaitGroup
		mu  sync.Mutex
		all = make(state.Readings[K, V], len(keys))
	)
	for chunk := range slices.Chunk(keys, size) {
		wg.Go(func() {
			readings, err := read(ctx, chunk)
			mu.Lock()
			defer mu.Unlock()
			for _, key := range chunk {
				if err != nil {
					all[key] = state.Unreadable[V](err)
				} else {
					all[key] = readings.Get(key)
				}
			}
		})
	}
	wg.Wait()
	return all
}

// recordsPerWrite is half of what the controller takes in one write, which
// also keeps each request well within a timeout.
const recordsPerWrite = 5000

// write is one kind of batched write.
type write[T any] struct {
	// records is how many controller records an item makes; nil means one.
	records func(T) int
	// send makes one request, and answers per item.
	send func(context.Context, []T) ([]error, error)
}

// run sends the items in batches, one after another.
func (w write[T]) run(ctx context.Context, items []T) []error {
	errs := make([]error, 0, len(items))
	var lost error
	for len(items) > 0 {
		n := w.fitting(items)
		if lost != nil {
			errs = append(errs, repeat(explain(lost, "not sent, after an earlier request failed: %v", lost), n)...)
		} else {
			var answers []error
			answers, lost = w.sendUnthrottled(ctx, items[:n])
			errs = append(errs, answers...)
		}
		items = items[n:]
	}
	return errs
}

// fitting returns how many items go into the next request: at least one.
func (w write[T]) fitting(items []T) int {
	if w.records == nil {
		return min(len(items), recordsPerWrite)
	}
	total := 0
	for i, item := range items {
		if total += w.records(item); total > recordsPerWrite {
			return max(i, 1)
		}
	}
	return len(items)
}

// throttledRounds is how often a request may be throttled whole before giving up.
const throttledRounds = 5

// sendUnthrottled sends again what a mutation quota turned down. The Kafka client
// itself waits as long as the broker asks. lost is set if a request got no answer.
func (w write[T]) sendUnthrottled(ctx context.Context, items []T) (errs []error, lost error) {
	errs = make([]error, len(items))
	pending := make([]int, len(items))
	for i := range pending {
		pending[i] = i
	}
	for idle := 0; len(pending) > 0 && idle < throttledRounds; {
		batch := make([]T, len(pending))
		for i, at := range pending {
			batch[i] = items[at]
		}
		answers, err := w.send(ctx, batch)
		if err != nil {
			answers, lost = repeat(state.UncertainError{Err: err}, len(batch)), err
		}
		for i, at := range pending {
			errs[at] = answers[i]
		}
		pending = slices.DeleteFunc(pending, func(at int) bool { return !errors.Is(errs[at], kerr.ThrottlingQuotaExceeded) })
		if idle++; len(pending) < len(batch) {
			idle = 0
		} else if !sleep(ctx, backoff(idle)) {
			break
		}
	}
	return errs, lost
}

// inGroups writes the items that share a key as one, and gives each its group's error.
func inGroups[T any, K comparable](ctx context.Context, items []T, key func(T) K, w write[[]T]) []error {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		if _, seen := index[key(item)]; !seen {
			index[key(item)], groups = len(groups), append(groups, nil)
		}
		groups[index[key(item)]] = append(groups[index[key(item)]], item)
	}
	byGroup := w.run(ctx, groups)
	errs := make([]error, len(items))
	for i, item := range items {
		errs[i] = byGroup[index[key(item)]]
	}
	return errs
}

// inRounds never puts two items with one key into the same request.
func inRounds[T any, K comparable](ctx context.Context, items []T, key func(T) K, w write[T]) []error {
	var rounds [][]int
	seen := map[K]int{}
	for i, item := range items {
		round := seen[key(item)]
		if seen[key(item)]++; round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], i)
	}
	errs := make([]error, len(items))
	for _, round := range rounds {
		batch := make([]T, len(round))
		for i, at := range round {
			batch[i] = items[at]
		}
		for i, err := range w.run(ctx, batch) {
			errs[round[i]] = err
		}
	}
	return errs
}

func repeat(err error, n int) []error { return slices.Repeat([]error{err}, n) }

// inOrder puts answers, which come in any order, into the order of the items.
func inOrder[T any, K comparable](items []T, key func(T) K, answers map[K]error) []error {
	errs := make([]error, len(items))
	for i, item := range items {
		err, answered := answers[key(item)]
		if !answered {
			err = state.UncertainError{Err: errNoAnswer}
		}
		errs[i] = err
	}
	return errs
}

// timeoutMillis is the time that the controller gets, so that its answer arrives before we give up.
func (r *Reader) timeoutMillis() int32 {
	return int32(min(r.config.Timeout*9/10/time.Millisecond, math.MaxInt32))
}
