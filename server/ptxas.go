package server

import (
	"context"
	"hash/maphash"
	"time"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
)

// An assembly is what the real ptxas said of a saved document.
type assembly struct {
	findings *lint.Deferred
	// functions are keyed by a hash of their text, so an edit makes one unknown.
	functions map[uint64]toolchain.Usage
}

var functionSeed = maphash.MakeSeed()

func hashOfFunction(ix *index.Index, function index.Scope) uint64 {
	return maphash.String(functionSeed, ix.File().Slice(function.Span()))
}

// assembledUsage returns what a function takes on the GPU, if ptxas has
// compiled it as it now stands.
func (doc *snapshot) assembledUsage(function index.Scope) (toolchain.Usage, bool) {
	last := doc.assembled.Load()
	if last == nil || len(last.functions) == 0 {
		return toolchain.Usage{}, false
	}
	usage, ok := last.functions[hashOfFunction(doc.Index(), function)]
	return usage, ok
}

// assemble runs ptxas on a document in the background if the user has switched
// that on, and otherwise withdraws what it last said. It ends any earlier run.
func (s *server) assemble(d *document) {
	if d.stopAssembly != nil {
		d.stopAssembly()
	}
	wanted, source := s.settings().Ptxas, d.latest.Load().source
	if source.Language() != lint.PTX || !wanted.Enabled && d.assembled.Load() == nil {
		return
	}
	ctx, cancel := context.WithCancel(d.ctx)
	d.stopAssembly = cancel
	s.inBackground("ptxas", func() {
		defer cancel()
		var done *assembly
		if wanted.Enabled {
			options := toolchain.Options{Path: wanted.Path, Timeout: time.Duration(wanted.TimeoutSeconds * float64(time.Second))}
			s.withProgress(ctx, "ptxas "+nameOf(string(d.uri)), func(ctx context.Context, _ func(int, int)) {
				done = s.runPtxas(ctx, source, options)
			})
		}
		if ctx.Err() == nil {
			select {
			case d.assemblies <- done:
			case <-ctx.Done():
			}
		}
	})
}

// runPtxas returns nil if ptxas gave no verdict. The user is told why, but not
// again at each save.
func (s *server) runPtxas(ctx context.Context, source *lint.Source, options toolchain.Options) *assembly {
	findings, usages, err := source.Assemble(ctx, options)
	if err != nil {
		if ctx.Err() == nil {
			s.warnUserOnce(err.Error())
		}
		return nil
	}
	done := &assembly{findings, map[uint64]toolchain.Usage{}}
	for function := range source.Index().Functions() {
		symbol, _ := function.Function()
		if usage, ok := usages[symbol.Name()]; ok {
			done.functions[hashOfFunction(source.Index(), function)] = usage
		}
	}
	return done
}
