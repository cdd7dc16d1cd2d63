package server

import (
	"context"
	"reflect"
	"time"

	"github.com/ptx-lsp/ptx-lsp/internal/dryrun"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
)

const (
	// idleTime is how much longer than typingPause a document must rest before the deep runs.
	idleTime = time.Second
	// newsInterval keeps a file of many kernels from being published after each.
	newsInterval = 500 * time.Millisecond
)

// runSlot keeps the dry runs of all documents to one core, so that another is free for keystrokes.
var runSlot = make(chan struct{}, 1)

// An analysis is the slow findings of a revision, as far as they are known.
type analysis struct {
	of       *revision
	findings *lint.Deferred
}

func (p *publisher) startAnalysis() {
	ctx, cancel := context.WithCancel(p.document.ctx)
	p.stopAnalysis = cancel
	r, analyses := p.shown, p.analyses
	p.inBackground("analysis", func() {
		defer cancel()
		defer collectAfter(r)
		p.analyze(ctx, p.document, r, func(findings *lint.Deferred) {
			select {
			case analyses <- analysis{r, findings}:
			case <-ctx.Done():
			}
		})
	})
}

// analyze applies the static rules. Then it runs the kernels that changed, the nearest to the edit
// first: each quickly, and after a while more deeply those which need that. It tells what it knows along the way.
func (s *server) analyze(ctx context.Context, d *document, r *revision, tell func(*lint.Deferred)) {
	static, err := r.source.AnalyzeStatically(ctx, lint.Query{Near: r.editedAt})
	if err != nil {
		return
	}
	if static == nil || !s.settings().DryRun {
		tell(static.With(nil, false))
		return
	}
	runs := s.snapshotOf(d, r).readRuns()
	var told time.Time
	news := func() {
		tell(static.With(runs.Findings(), len(runs.Due(dryrun.Deep, 0)) == 0))
		told = time.Now()
	}
	news()
	for _, budget := range []dryrun.Budget{dryrun.Quick, dryrun.Deep} {
		due := runs.Due(budget, r.editedAt)
		if len(due) > 0 && budget == dryrun.Deep && !rest(ctx, idleTime) {
			return
		}
		for i, kernel := range due {
			if !inRunSlot(ctx, func() { runs.Run(ctx, kernel, budget, static.Hazards) }) {
				return
			}
			if i == 0 || i == len(due)-1 || time.Since(told) > newsInterval {
				news()
				s.refreshLenses()
			}
		}
	}
}

// rest and inRunSlot report whether ctx is still alive after them.
func rest(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func inRunSlot(ctx context.Context, run func()) bool {
	select {
	case runSlot <- struct{}{}:
		defer func() { <-runSlot }()
		run()
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// accept publishes the findings of an analysis unless they are those on show.
func (p *publisher) accept(done analysis) {
	if done.of != p.shown {
		return
	}
	before, omittedBefore := p.document.deferred.Swap(done.findings).Findings()
	if now, omitted := done.findings.Findings(); omitted != omittedBefore || len(before)+len(now) > 0 && !reflect.DeepEqual(before, now) {
		p.publish()
	}
}
