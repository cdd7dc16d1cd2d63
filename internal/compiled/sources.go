package compiled

import (
	"cmp"
	"crypto/sha256"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/internal/compdb"
	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/files"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// sources reads the inputs of a unit as they are asked for.
type sources struct {
	asked, main string // the path that the user named, and the one compiled
	hashes      map[string]toolchain.Hash
	repository  string   // of the main source, or ""
	project     string   // stands in for a repository
	system      []string // folders of headers that are never the user's
	settings    config.Config

	mu   sync.Mutex
	read map[string]*source
}

// A source is one input, as the compiler read it.
type source struct {
	*lint.Source
	path      string
	isLibrary bool
}

func newSources(asked string, recipe compdb.Recipe, output *toolchain.Compiled, settings config.Config) *sources {
	return &sources{
		asked: asked, main: recipe.Source, hashes: output.Inputs, settings: settings, read: map[string]*source{},
		repository: repositoryOf(recipe.Source), project: recipe.Project,
		system: append(slices.Clip(recipe.SystemIncludes), output.Toolkit),
	}
}

// at returns nil for a file that has changed since, or that only a #line names.
func (s *sources) at(written string) *source {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, known := s.read[written]
	if !known {
		path := toolchain.Clean(written)
		if found, known = s.read[path]; !known {
			found = s.load(path)
		}
		s.read[written], s.read[path] = found, found
	}
	return found
}

func (s *sources) load(path string) *source {
	hash := s.hashes[path]
	if hash == (toolchain.Hash{}) {
		return nil
	}
	text, err := files.Read(path)
	if err != nil || sha256.Sum256([]byte(text)) != hash {
		return nil
	}
	if sameFile(path, s.asked) {
		path = s.asked
	}
	return &source{lint.NewSource(syntax.Parse(text), lint.CPP, s.settings), path, s.isLibrary(path)}
}

// isLibrary takes a submodule or a fetched dependency for one, since it has a repository of its own.
func (s *sources) isLibrary(path string) bool {
	within := func(folder string) bool {
		relative, err := filepath.Rel(folder, path)
		return err == nil && filepath.IsLocal(relative)
	}
	if path == s.asked || path == s.main {
		return false
	}
	return slices.ContainsFunc(s.system, within) || repositoryOf(path) != s.repository || !within(cmp.Or(s.repository, s.project))
}

func repositoryOf(path string) string {
	for folder := filepath.Dir(path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
	}
	return ""
}

// A sourceLine is a place that a .loc names.
type sourceLine struct {
	*source
	line, column int // from 0
}

// codeOfLine ends before a comment. Its group leaves out the space before it.
var codeOfLine = regexp.MustCompile(`^\s*((?:"(?:\\.|[^"\\])*"|[^/]|/[^/*]|/\*.*?\*/\s*[^\s/])*)`)

// span reaches from the column, which is mostly where a statement starts, to the end of the line's code.
func (l sourceLine) span() syntax.Span {
	text := l.File().Line(l.line)
	code := codeOfLine.FindStringSubmatchIndex(text)
	start, end := code[2], code[2]+len(strings.TrimRight(text[code[2]:code[3]], " \t\\"))
	if start < l.column && l.column < end {
		start = max(start, strings.LastIndexAny(text[:l.column], " \t([{,;")+1)
	}
	base := l.File().LineStart(l.line)
	return syntax.Span{Start: base + start, End: base + end}
}

func (l sourceLine) note(message string) diag.Note {
	return diag.Note{Span: l.span(), Message: message, File: &diag.File{Path: l.path, Text: l.File()}}
}
