package server

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
)

// followParent stops the server when the client's process has gone, for a child
// of that one may keep our input open. A process that is not there from the
// start is taken to be out of sight, as from inside a container.
func (s *server) followParent(pid int) {
	parent, err := os.FindProcess(pid)
	if err != nil {
		return
	}
	gone := errors.New("the client's process has ended")
	if runtime.GOOS == "windows" { // Only there can any process be waited for.
		go func() {
			if _, err := parent.Wait(); err == nil {
				s.stop(gone)
			}
		}()
		return
	}
	ended := func() bool { return errors.Is(parent.Signal(syscall.Signal(0)), os.ErrProcessDone) }
	if ended() {
		return
	}
	s.inBackground("following the client's process", func() {
		for ticks := time.Tick(time.Second); !ended(); {
			select {
			case <-ticks:
			case <-s.ctx.Done():
				return
			}
		}
		s.stop(gone)
	})
}
