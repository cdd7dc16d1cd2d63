package server

import (
	"context"
	"hash/maphash"
	"iter"
	"strings"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// An assembly is what the real ptxas said of a saved document.
type assembly struct {
	findings *lint.Deferred
	// kernels are keyed by a hash of all that they were compiled from, so an edit makes them unknown.
	kernels map[kernelKey]assembledKernel
}

type assembledKernel struct {
	toolchain.Usage
	architecture string
	unlinked     bool
}

type kernelKey struct{ kernel, surroundings uint64 }

var textSeed = maphash.MakeSeed()

// kernelKeys returns a function that gives the key of a kernel. Its surroundings
// are the module without any kernel: the target, variables, and what it may call.
func kernelKeys(module *index.Index) func(body index.Scope) kernelKey {
	file := module.File()
	surroundings := sync.OnceValue(func() uint64 {
		var hash maphash.Hash
		hash.SetSeed(textSeed)
		rest := file.Span()
		for _, body := range kernelsOf(module) {
			hash.WriteString(strings.TrimSpace(file.Slice(syntax.Span{Start: rest.Start, End: body.Span().Start})))
			rest.Start = body.Span().End
		}
		hash.WriteString(strings.TrimSpace(file.Slice(rest)))
		return hash.Sum64()
	})
	return func(body index.Scope) kernelKey {
		return kernelKey{maphash.String(textSeed, file.Slice(body.Span())), surroundings()}
	}
}

// kernelsOf yields the kernels that have a body.
func kernelsOf(module *index.Index) iter.Seq2[index.Symbol, index.Scope] {
	return func(yield func(index.Symbol, index.Scope) bool) {
		for body := range module.Functions() {
			if kernel, ok := body.Function(); ok && kernel.Kind() == index.Kernel && body.Brace().Exists() && !yield(kernel, body) {
				return
			}
		}
	}
}

// assemble runs ptxas on a document in the background if the user has switched
// that on, and otherwise withdraws what it last said. It ends any earlier run.
func (s *server) assemble(d *document) {
	if d.stopAssembly != nil {
		d.stopAssembly()
	}
	wanted, source := s.settings(), d.latest.Load().source
	if source.Language() != lint.PTX || !wanted.Ptxas.Enabled && d.assembled.Load() == nil {
		return
	}
	ctx, cancel := context.WithCancel(d.ctx)
	d.stopAssembly = cancel
	s.inBackground("ptxas", func() {
		defer cancel()
		var done *assembly
		if wanted.Ptxas.Enabled {
			s.withProgress(ctx, "ptxas "+nameOf(string(d.uri)), func(ctx context.Context, _ func(int, int)) {
				done = s.runPtxas(ctx, source, wanted.ptxasOptions())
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
	findings, results, err := source.Assemble(ctx, options)
	if err != nil {
		if ctx.Err() == nil {
			s.warnUserOnce(err.Error())
		}
		return nil
	}
	done := &assembly{findings, map[kernelKey]assembledKernel{}}
	for i, module := range source.Modules() {
		keyOf, result := kernelKeys(module), results[i]
		for kernel, body := range kernelsOf(module) {
			if usage, ok := result.Functions[kernel.Name()]; ok {
				done.kernels[keyOf(body)] = assembledKernel{usage, result.Architecture, result.Unlinked}
			}
		}
	}
	return done
}
