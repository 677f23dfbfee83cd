package approval

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
)

// slots enforces parallelism. It counts in memory, since the cache would not yet show what another worker has just started.
type slots struct {
	cache client.Reader
	queue *queue

	mu              sync.Mutex
	loaded          bool
	holders, queued map[client.ObjectKey]slot
}

type slot struct {
	key         client.ObjectKey
	target      api.Target
	parallelism api.Parallelism
	created     time.Time
}

func newSlots(cache client.Reader, q *queue) *slots {
	return &slots{cache: cache, queue: q, holders: map[client.ObjectKey]slot{}, queued: map[client.ObjectKey]slot{}}
}

func slotOf(rec *api.Recommendation) slot {
	return slot{client.ObjectKeyFromObject(rec), rec.Spec.Target, rec.Parallelism(), rec.CreationTimestamp.Time}
}

func (s slot) waitsFor(other slot) bool {
	sameNamespace, sameTarget := s.key.Namespace == other.key.Namespace, s.target == other.target
	switch {
	case s.key == other.key:
		return false
	case s.parallelism == api.ParallelismTarget:
		return sameTarget
	case s.parallelism == api.ParallelismTargetAndNamespace:
		return sameTarget && sameNamespace
	}
	return sameNamespace
}

// load counts, once, what was running before this process led.
func (s *slots) load(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loaded {
		return nil
	}
	var list api.RecommendationList
	if err := s.cache.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	for i := range list.Items {
		if rec := &list.Items[i]; busy(rec) {
			s.holders[client.ObjectKeyFromObject(rec)] = slotOf(rec)
		}
	}
	s.loaded = true
	return nil
}

// take reports whether rec may start, and if so counts it as running. If not, it is woken when its way is clear.
func (s *slots) take(rec *api.Recommendation, regardless bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	own := slotOf(rec)
	if !regardless && s.held(own) {
		s.queued[own.key] = own
		return false
	}
	delete(s.queued, own.key)
	s.holders[own.key] = own
	return true
}

func (s *slots) held(own slot) bool {
	for _, holder := range s.holders {
		if own.waitsFor(holder) {
			return true
		}
	}
	return false
}

// update brings the count in line with a status as it is saved.
func (s *slots) update(rec *api.Recommendation) {
	own := slotOf(rec)
	s.mu.Lock()
	defer s.mu.Unlock()
	if rec.Status.Finished() {
		delete(s.queued, own.key)
	}
	if busy(rec) {
		s.holders[own.key] = own
	} else {
		s.vacate(own.key)
	}
}

// free forgets a Recommendation that is gone.
func (s *slots) free(key client.ObjectKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.queued, key)
	s.vacate(key)
}

// vacate wakes those whose way is clear without key, the oldest first.
func (s *slots) vacate(key client.ObjectKey) {
	if _, holds := s.holders[key]; !holds {
		return
	}
	delete(s.holders, key)
	var woken []slot
	for _, waiter := range s.queued {
		if !s.held(waiter) {
			woken = append(woken, waiter)
		}
	}
	slices.SortFunc(woken, func(a, b slot) int { return cmp.Or(a.created.Compare(b.created), cmp.Compare(a.key.Name, b.key.Name)) })
	for _, waiter := range woken {
		delete(s.queued, waiter.key)
		s.queue.add(waiter.key, ordinary)
	}
}
