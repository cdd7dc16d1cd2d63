// Package lint gathers all findings of one text, for the command line and the
// server alike: it runs the checkers, and applies levels, ignore comments and
// the limit. It never judges PTX itself and knows no output format.
package lint

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/files"
	"github.com/ptx-lsp/ptx-lsp/internal/inline"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/python"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/rust"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Language says how a text is read.
type Language uint8

// The languages.
const (
	PTX Language = iota
	CPP          // C, C++ or CUDA. Of this and the other hosts, only the PTX in strings is read.
	OpenCL
	Python
	Rust
)

var hosts = map[Language]struct {
	scan       host.Scanner
	extensions []string
}{
	CPP:    {cxx.Scan, []string{".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".inc", ".impl", ".ipp", ".tcc", ".tpp"}},
	OpenCL: {cxx.Scan, []string{".cl"}},
	Python: {python.Scan, []string{".py"}},
	Rust:   {rust.Scan, []string{".rs"}},
}

// LanguageOf judges by a file's extension. What is no host is PTX.
func LanguageOf(path string) Language {
	for language, h := range hosts {
		if files.HasExtension(path, h.extensions...) {
			return language
		}
	}
	return PTX
}

// A Source is one version of a text. What is known about it is worked out on
// first use, from the last version that was asked the same. It is safe for
// concurrent use.
type Source struct {
	file     *syntax.File
	language Language
	config   config.Config
	recent   *recent

	modules []module
	asm     func() *inline.Document
	ignores func() *ignores
	// requireText spares the checkers what is not text, and the user their noise.
	requireText func() error
}

// recent is shared by all versions of a text. It takes the place of a link from
// each version to the one before, which would keep them all alive.
type recent struct {
	modules atomic.Pointer[[]recentModule]
	asm     atomic.Pointer[inline.Document]
	ignores atomic.Pointer[ignores]
}

// NewSource returns the first version of a text. For a host, file serves only to
// hold the text and find its lines.
func NewSource(file *syntax.File, language Language, settings config.Config) *Source {
	return newSource(file, language, settings, new(recent))
}

// Edited returns the version of s whose text is file.
func (s *Source) Edited(file *syntax.File) *Source {
	return newSource(file, s.language, s.config, s.recent)
}

func newSource(file *syntax.File, language Language, settings config.Config, recent *recent) *Source {
	s := &Source{file: file, language: language, config: settings, recent: recent}
	s.modules = modulesOf(file, recent)
	s.requireText = sync.OnceValue(func() error { return files.RequireText(file.Slice(syntax.Span{End: files.SampleSize})) })
	s.asm = incremental(&recent.asm,
		func() *inline.Document {
			return inline.Check(file, hosts[language].scan, inline.Options(settings.InlineAsm))
		},
		func(last *inline.Document) *inline.Document { return last.Update(file) })
	s.ignores = incremental(&recent.ignores,
		func() *ignores { return readIgnores(file) },
		func(last *ignores) *ignores { return last.update(file) })
	return s
}

// incremental computes a value once, by updating the last one if there is one.
func incremental[T any](last *atomic.Pointer[T], build func() *T, update func(*T) *T) func() *T {
	return sync.OnceValue(func() (value *T) {
		// After a panic this stores nil, so that the next version starts afresh.
		defer func() { last.Store(value) }()
		if earlier := last.Load(); earlier != nil {
			return update(earlier)
		}
		return build()
	})
}

// File returns the text.
func (s *Source) File() *syntax.File { return s.file }

// Language returns how the text is read.
func (s *Source) Language() Language { return s.language }

// Config returns the project's settings for the text.
func (s *Source) Config() config.Config { return s.config }

// Asm returns the PTX of a text in a host language.
func (s *Source) Asm() *inline.Document { return s.asm().Finish(context.Background()) }
