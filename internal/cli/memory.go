package cli

import (
	"runtime/debug"
	"runtime/metrics"
)

// The heap that a run takes in the end for each object, if it only checks them, and if it plans.
const (
	heapToCheck = 4400
	heapToPlan  = 9000
)

// many is the number of objects from which memory matters more than the time to collect garbage.
const many = 20_000

// makeRoom lets the parser's garbage fill the heap that the run will take anyway, which spares most collections.
func makeRoom(objects, heapEach int) {
	// This waits for a collection that has begun. Beside the parser, one takes twice as long and frees less.
	debug.SetGCPercent(-1)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	least := 100
	if objects > many {
		least = 50
	}
	// Go scales its least heap of 4 MiB by the percentage too.
	debug.SetGCPercent(max(least, 100*objects*heapEach/max(int(live[0].Value.Uint64()), 4<<20)-100))
}

// keepCollector returns what undoes a change to the collector's pace.
func keepCollector() (restore func()) {
	percent := debug.SetGCPercent(100)
	return func() { debug.SetGCPercent(percent) }
}
