package kafka

import (
	"context"
	"errors"
	"sync"
	"time"
)

// grace is how long a pass waits for a server before it goes on, to be woken by the answer.
const grace = time.Second

// errPending stands for an answer that is still on its way. It is no failure.
var errPending = errors.New("the server has not answered yet")

// probe checks one server in the background, so that a mute one occupies no worker.
type probe struct {
	ctx   context.Context
	wake  func()
	check func(context.Context) error

	mu      sync.Mutex
	running chan struct{} // nil while no check runs
	since   time.Time     // when the running or last check began
	// err is the last result; errPending before the first.
	err       error
	failedAt  time.Time // when the check that gave err began
	doubted   bool
	recovered bool
	retry     backoff
}

func newProbe(ctx context.Context, wake func(), check func(context.Context) error) *probe {
	return &probe{ctx: ctx, wake: wake, check: check, err: errPending, doubted: true}
}

// doubt makes the last result count for nothing until there is a new one.
func (p *probe) doubt() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.doubted = p.doubted || p.err == nil
}

func (p *probe) doubtFailureBefore(t time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.doubted = p.doubted || p.err != nil && p.failedAt.Before(t)
}

func (p *probe) startIfDue(resync bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running != nil || !resync && !p.doubted && !p.retry.due(time.Now()) {
		return
	}
	p.running, p.since = make(chan struct{}), time.Now()
	go p.run()
}

func (p *probe) run() {
	err := p.check(p.ctx)
	p.mu.Lock()
	news := p.doubted || err != nil || p.err != nil
	p.recovered = p.recovered || err == nil && p.retry.failures > 0
	if p.err, p.failedAt, p.doubted = err, p.since, false; err == nil {
		p.retry = backoff{}
	} else {
		p.retry.fail()
	}
	close(p.running)
	p.running = nil
	p.mu.Unlock()
	if news {
		p.wake()
	}
}

// await returns the server's state, waiting a little if that is in doubt.
func (p *probe) await() error {
	p.mu.Lock()
	running, wait := p.running, p.doubted && p.running != nil
	left := grace - time.Since(p.since)
	p.mu.Unlock()
	if wait {
		select {
		case <-running:
		case <-time.After(left):
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.doubted {
		return errPending
	}
	return p.err
}

// last returns the last result, doubted or not.
func (p *probe) last() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err
}

// takeRecovery reports, once, that the server answers again.
func (p *probe) takeRecovery() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	recovered := p.recovered
	p.recovered = false
	return recovered
}

// retryBefore returns the earlier of t and the next check. A running check wakes the cluster itself.
func (p *probe) retryBefore(t time.Time) time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running != nil {
		return t
	}
	return p.retry.before(t)
}
