package main

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// wantsColor follows https://no-color.org.
func wantsColor() bool { return isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" }

// showProgress draws a bar on a terminal once the work has taken a second. Stop removes it.
func showProgress(things string, total int64, done func() int64) (stop func()) {
	if !isTerminal(os.Stderr) {
		return func() {}
	}
	var drawing sync.WaitGroup
	stopped := make(chan struct{})
	drawing.Go(func() {
		bar := progressbar.NewOptions64(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(things),
			progressbar.OptionShowCount(), progressbar.OptionSetWidth(20))
		for pause := time.Second; ; pause = 200 * time.Millisecond {
			select {
			case <-time.After(pause):
				_ = bar.Set64(done()) // A bar that cannot be drawn is no loss.
			case <-stopped:
				_ = bar.Clear()
				return
			}
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}
