package lint

import (
	"context"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A module is what is known about one of the [syntax.File.Modules] of a text.
type module struct {
	file    *syntax.File
	index   func() *index.Index
	view    func() *sem.Module
	checked func() *check.Result
}

type recentModule struct {
	index   atomic.Pointer[index.Index]
	checked atomic.Pointer[check.Result]
}

// modulesOf updates each module from the last one with the same number.
func modulesOf(file *syntax.File, recent *recent) []module {
	files := file.Modules()
	lasts := recent.modules.Load()
	if lasts == nil || len(*lasts) != len(files) {
		lasts = new(make([]recentModule, len(files)))
		recent.modules.Store(lasts)
	}
	modules := make([]module, len(files))
	for i, file := range files {
		m, last := &modules[i], &(*lasts)[i]
		m.file = file
		m.index = incremental(&last.index,
			func() *index.Index { return index.Build(file) },
			func(last *index.Index) *index.Index { return last.Update(file) })
		m.view = sync.OnceValue(func() *sem.Module { return sem.NewModule(m.index(), sem.Options{}) })
		m.checked = incremental(&last.checked,
			func() *check.Result { return check.Run(m.index(), check.Options{}) },
			func(last *check.Result) *check.Result { return last.Update(m.index()) })
	}
	return modules
}

// Modules returns the scopes and symbols of each module of a text in PTX. Only
// the output of cuobjdump has more than one.
func (s *Source) Modules() []*index.Index {
	indexes := make([]*index.Index, len(s.modules))
	for i, m := range s.modules {
		indexes[i] = m.index()
	}
	return indexes
}

// ModuleAt returns the module that holds offset, or else a neighbour.
func (s *Source) ModuleAt(offset int) *index.Index { return s.moduleAt(offset).index() }

// ViewAt is [Source.ModuleAt] with the header read.
func (s *Source) ViewAt(offset int) *sem.Module { return s.moduleAt(offset).view() }

func (s *Source) moduleAt(offset int) *module {
	i := sort.Search(len(s.modules)-1, func(i int) bool { return s.modules[i].file.Span().End >= offset })
	return &s.modules[i]
}

// CheckNear checks an edited text around an offset, and reports whether nothing is left for [Source.Finish].
// Something is only after an edit that bears on much of a large text, such as a brace or an #if.
func (s *Source) CheckNear(offset int) (finished bool) {
	finished = !s.hasAsm() || s.asm().IsFinished()
	for _, m := range s.checkedModules() {
		finished = m.checked().CheckNear(offset) && finished
	}
	return finished
}

// Finish checks the whole text, unless ctx ends first.
func (s *Source) Finish(ctx context.Context) {
	if s.hasAsm() {
		s.asm().Finish(ctx)
	}
	for _, m := range s.checkedModules() {
		m.checked().Finish(ctx)
	}
}

func (s *Source) hasAsm() bool { return s.language != PTX && s.requireText() == nil }

func (s *Source) checkedModules() []module {
	if s.language != PTX || s.requireText() != nil {
		return nil
	}
	return s.modules
}

// checked asks each module for its findings, so the limit holds for each.
func (s *Source) checked(query check.Query) (findings []diag.Finding, omitted int) {
	for _, m := range s.modules {
		found, more := m.checked().Findings(query)
		findings, omitted = append(findings, found...), omitted+more
	}
	return findings, omitted
}
