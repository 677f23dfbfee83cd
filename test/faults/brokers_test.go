package faults

import (
	"testing"
)

// These tests are not parallel: they have the cluster to themselves.

func TestABrokerIsKilledDuringAWrite(t *testing.T) {
	startAll(t)
	eachRound(t, func(r round) { loseBroker(r, false, r.kafka.KillBroker) })
}

func TestTheActiveControllerIsKilledDuringAWrite(t *testing.T) {
	startAll(t)
	eachRound(t, func(r round) { loseBroker(r, true, r.kafka.KillBroker) })
}

func TestABrokerFallsSilentDuringAWrite(t *testing.T) {
	startAll(t)
	eachRound(t, func(r round) { loseBroker(r, false, r.kafka.FreezeBroker) })
}

// driver is the CLI or the operator.
type driver interface {
	// connect gives sluice its bootstrapServers.
	connect(bootstrap string)
	begin()
	// awaitEnd waits until sluice says that all is done.
	awaitEnd()
	// conclude judges the end.
	conclude()
}

// loseBroker takes a broker away from under three edits at once. The CLI and the operator know only
// that broker's address, and another CLI only a survivor's. All must finish without it, the CLI in one run.
func loseBroker(r round, controller bool, fail func(testing.TB, int32) (mend func())) {
	direct, indirect, d := newPipeline(r), newPipeline(r), newDeployment(r)
	d.start()
	active, other := r.kafka.ActiveController(r), int32(r.between(0, 1))
	victim, survivor := (active+other)%3+1, active
	if controller {
		victim, survivor = survivor, victim
	}
	r.Logf("broker %d is to fail, and %d is the active controller", victim, active)

	edits := []struct {
		driver
		estate *estate
		broker int32
		pause  *pause
	}{{d, d.estate, victim, nil}, {direct, direct.estate, victim, nil}, {indirect, indirect.estate, survivor, nil}}
	for i, e := range edits {
		e.connect(e.estate.proxy.Addrs()[e.broker-1])
		edits[i].pause = e.estate.pauseInAWrite()
		e.begin()
	}
	for _, e := range edits {
		e.pause.await()
	}
	// An overloaded machine holds elections of its own.
	if now := r.kafka.ActiveController(r); controller {
		victim = now
	} else if now == victim {
		victim = survivor
	}

	func() {
		defer fail(r, victim)()
		r.Logf("broker %d has failed", victim)
		for _, e := range edits {
			e.pause.release()
		}
		for _, e := range edits {
			e.awaitEnd()
		}
	}()
	for _, e := range edits {
		e.conclude()
	}
}
