package cli

import (
	"runtime/debug"
	"runtime/metrics"
)

const (
	// heapToCheck and heapToPlan are the bytes that a run takes in the end for each object.
	heapToCheck, heapToPlan = 4400, 9000
	// maxRoom is for input whose documents turn out to be no objects.
	maxRoom = 440e6
	// many is the number of objects from which memory matters more than the time to collect garbage.
	many = 20_000
)

// makeRoom lets the parser's garbage fill the heap that the run will take anyway, which spares most collections.
func makeRoom(objects, heapEach int) {
	// This waits for a collection that has begun. Beside the parser, one takes twice as long and frees less.
	debug.SetGCPercent(-1)
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	live := max(int64(heap[0].Value.Uint64()), 4<<20) // Go scales its least heap by the percentage too
	least := 100
	if objects > many {
		least = 50
	}
	debug.SetGCPercent(max(least, int(100*min(int64(objects)*int64(heapEach), maxRoom)/live-100)))
}

// collectAt sets how far the heap may grow between collections, in percent, until restore is called.
func collectAt(percent int) (restore func()) {
	before := debug.SetGCPercent(percent)
	return func() { debug.SetGCPercent(before) }
}
