package server

import (
	"context"
	"runtime"
	"time"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/lint"
)

// typingPause is how long a document must rest before it is analyzed.
const typingPause = 200 * time.Millisecond

// A publisher keeps the diagnostics of one document up to date, on a goroutine
// of its own. It always turns to the latest revision, so edits never queue up.
type publisher struct {
	*server
	document *document
	shown    *revision

	stopAnalysis context.CancelFunc
	analyses     chan analysis

	unfinished   bool // the shown revision is checked only near the edit so far
	stopChecking context.CancelFunc
	checked      chan *revision
}

func (s *server) publishUntilClosed(d *document) {
	p := &publisher{server: s, document: d, shown: d.latest.Load(), stopAnalysis: func() {}, analyses: make(chan analysis)}
	p.stopChecking, p.checked = func() {}, make(chan *revision)
	p.checkOpened()
	d.compiled.Store(s.compilations.findingsIn(d.path))
	pause := time.NewTimer(typingPause)
	defer pause.Stop()
	for {
		select {
		case <-d.changed:
			p.stopAnalysis()
			p.checkLatest()
			pause.Reset(typingPause)
		case r := <-p.checked:
			if r == p.shown {
				p.unfinished = false
				p.publish()
			}
		case <-pause.C:
			p.startAnalysis()
		case done := <-p.analyses:
			p.accept(done)
		case done := <-d.assemblies:
			d.assembled.Store(done)
			p.publish()
			s.refreshLenses()
		case <-d.recompiled:
			d.compiled.Store(s.compilations.findingsIn(d.path))
			p.publish()
		case <-d.ctx.Done():
			s.releaseMemory(d.latest.Load().source.File().Len())
			return
		}
	}
}

// checkOpened does the work of the first version ahead, so that its garbage is gone before the first key.
func (p *publisher) checkOpened() {
	_ = p.containPanic("checking", func() error { // publish meets a panic again, and shows it.
		p.shown.source.Finish(p.document.ctx)
		return nil
	})
	collectAfter(p.shown)
}

// collectAfter collects the garbage of work on a whole document, while the user is not typing.
// A keystroke leaves so little that the next collection is then a hundred keys away.
func collectAfter(r *revision) {
	if r.source.File().Len() >= largeDocument {
		runtime.GC()
	}
}

// checkLatest publishes what is near the edit at once. If the edit bears on much more, that follows.
func (p *publisher) checkLatest() {
	p.stopChecking()
	r := p.document.latest.Load()
	p.shown, p.unfinished = r, false
	_ = p.containPanic("checking", func() error { // publish meets a panic again, and shows it.
		p.unfinished = !r.source.CheckNear(r.editedAt)
		return nil
	})
	if p.publish(); !p.unfinished {
		return
	}
	ctx, cancel := context.WithCancel(p.document.ctx)
	p.stopChecking = cancel
	p.inBackground("checking", func() {
		defer cancel()
		r.source.Finish(ctx)
		select {
		case p.checked <- r:
		case <-ctx.Done():
		}
	})
}

// publish sends the diagnostics of the shown revision, unless it is stale by then.
func (p *publisher) publish() {
	d, r := p.document, p.shown
	params := &protocol.PublishDiagnosticsParams{URI: d.uri, Version: protocol.NewOptional(r.version)}
	doc := p.snapshotOf(d, r)
	if err := p.containPanic("checking", func() error {
		d.carryFindingsTo(r.source)
		params.Diagnostics = p.diagnosticsOf(doc, lint.Query{Near: r.editedAt, Hasty: p.unfinished})
		return nil
	}); err != nil {
		params.Diagnostics = []protocol.Diagnostic{remark(doc, 0, err.Error())}
	}
	d.publishing.Lock()
	defer d.publishing.Unlock()
	if d.ctx.Err() == nil && d.latest.Load() == r {
		p.notify(protocol.MethodTextDocumentPublishDiagnostics, params)
	}
}

// carryFindingsTo moves the slow findings along one edit at a time. Across
// several edits at once, all that lies between them would be lost.
func (d *document) carryFindingsTo(source *lint.Source) {
	d.deferred.Store(d.deferred.Load().CarriedTo(source))
	d.compiled.Store(d.compiled.Load().CarriedTo(source))
	if last := d.assembled.Load(); last != nil {
		d.assembled.Store(&assembly{last.findings.CarriedTo(source), last.kernels})
	}
}
