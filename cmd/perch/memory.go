package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"perch/core/agent"
	"perch/core/sys/proc"
)

// keepLean tunes the runtime of the resident perch, and hands memory back to the system once the list has come to rest.
func keepLean(ctx context.Context, snapshots <-chan agent.Snapshot) {
	// With few agents the heap is a megabyte or two, so collecting early costs little and saves several. In a crowd it costs the most.
	const crowd, early, usual = 50, 25, 100
	const rest = 10 * time.Second
	// It mostly waits, and every further processor is a thread that each event wakes for nothing.
	runtime.GOMAXPROCS(1)
	percent := early
	debug.SetGCPercent(percent)
	shedStartUp := sync.OnceFunc(proc.UnmapOwnCode)
	rested := time.NewTimer(rest)
	defer rested.Stop()
	for {
		select {
		case list := <-snapshots:
			wanted := early
			if len(list.Agents) > crowd {
				wanted = usual
			}
			if wanted != percent {
				percent = wanted
				debug.SetGCPercent(percent)
			}
			rested.Reset(rest)
		case <-rested.C:
			shedStartUp()
			debug.FreeOSMemory()
		case <-ctx.Done():
			return
		}
	}
}
