// Package parallel spreads independent work over the processors.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

var reserved atomic.Int32

// Reserve lets the process run n more goroutines at once than [For] starts. Go interrupts a busy
// goroutine only every 10 ms, whereas the system wakes a thread for urgent work at once.
func Reserve(n int) {
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + n)
	reserved.Add(int32(n))
}

// For calls work for each i from 0 up to n, and returns when all are done.
// A panic in work is raised again in the caller, who can recover from it.
func For(n int, work func(i int)) {
	const leastPerWorker = 4 // Below that, waking a thread costs more than it saves.
	spread(n, n/leastPerWorker, work)
}

// Do is [For] for a few long jobs.
func Do(jobs ...func()) { spread(len(jobs), len(jobs), func(i int) { jobs[i]() }) }

func spread(n, mostWorkers int, work func(i int)) {
	var (
		next     atomic.Int64
		workers  sync.WaitGroup
		panicked atomic.Pointer[any]
	)
	drain := func() {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			work(int(i))
		}
	}
	for range min(runtime.GOMAXPROCS(0)-int(reserved.Load()), mostWorkers) - 1 {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(&cause)
				}
			}()
			drain()
		})
	}
	drain()
	workers.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
}
