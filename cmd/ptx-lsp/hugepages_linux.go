package main

import (
	"os"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"
)

var hugePages sync.Once

// prepareHeapFor has the memory for a large file come in huge pages, which saves
// most page faults. What is not touched costs nothing.
func prepareHeapFor(path string) {
	const leastFile, heapPerByte, mostHeap = 2 << 20, 14, 512 << 20
	if info, err := os.Stat(path); err == nil && info.Size() >= leastFile {
		hugePages.Do(func() {
			adviseHugePages(min(heapPerByte*info.Size(), mostHeap))
			runtime.GC() // The heap now draws on that range.
		})
	}
}

// adviseHugePages works in pieces, since Go clears all of an allocation if any part was used before.
func adviseHugePages(bytes int64) {
	const piece = 4 << 20
	pieces := make([][]byte, bytes/piece)
	for i := range pieces {
		pieces[i] = make([]byte, piece)
		_ = unix.Madvise(pieces[i], unix.MADV_HUGEPAGE) // It is only advice.
	}
}
