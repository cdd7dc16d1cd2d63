// Package compiled takes CUDA C++ through the compiler, and ties the PTX and the
// SASS that come of it to the lines that the user wrote. It never judges code
// itself, and reads only those sources that the compiler read.
package compiled

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/compdb"
	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/lineinfo"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Options say how to compile.
type Options struct {
	Tools toolchain.Options
	Flags compdb.Flags
	// Target, if not zero, counts before the flags. The target of Config counts after them.
	Target isa.Target
	Config config.Config
}

// A Unit is the PTX that a source compiled to. It is safe for concurrent use.
type Unit struct {
	// PTX has the launch comments of the source above its kernels.
	PTX *lint.Source
	// PTXPath names a copy in the cache. It is a bare name if StoreErr says why there is none.
	PTXPath  string
	StoreErr error
	// Tools have the flags for ptxas that the source is built with.
	Tools toolchain.Options

	sources *sources
	// comments has the origin of each launch comment, by its line in the PTX.
	comments map[int]sourceLine
}

// Compile compiles the file at an absolute path as it is on disk, or for a header
// a source that includes it. An error is worded for the user, or is ctx.Err().
func Compile(ctx context.Context, path string, options Options) (*Unit, error) {
	recipes, err := compdb.Find(path, options.Flags)
	if err != nil {
		return nil, err
	}
	var unit *Unit
	for _, recipe := range recipes {
		if unit, err = compile(ctx, path, recipe, options); err != nil || unit.HasCodeOf(path) {
			break
		}
	}
	return unit, err
}

func compile(ctx context.Context, path string, recipe compdb.Recipe, options Options) (*Unit, error) {
	if target := cmp.Or(options.Target, options.Config.InlineAsm.Target); target != 0 && (options.Target != 0 || recipe.Architecture == "") {
		recipe.Architecture = target.String()
	}
	output, err := toolchain.Compile(ctx, recipe.Build, options.Tools)
	if err != nil {
		return nil, err
	}
	return newUnit(path, recipe, output, options), nil
}

func newUnit(path string, recipe compdb.Recipe, output *toolchain.Compiled, options Options) *Unit {
	unit := &Unit{Tools: options.Tools, sources: newSources(path, recipe, output, options.Config)}
	unit.Tools.PtxasFlags = recipe.PtxasFlags

	// The levels are for the source. Here they could turn what compilers always write into warnings.
	settings := options.Config
	settings.Levels = nil
	unit.PTX = lint.NewSource(syntax.Parse(output.PTX), lint.PTX, settings)
	unit.copyLaunchComments()

	name := stem(recipe.Source) + ".ptx"
	if unit.PTXPath, unit.StoreErr = options.Tools.Cache.Store([]string{path, recipe.Architecture}, name, unit.PTX.File().Text()); unit.StoreErr != nil {
		unit.PTXPath = name
	}
	return unit
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func (u *Unit) module() *index.Index { return u.PTX.Modules()[0] }

// HasCodeOf reports whether some of the PTX came from the file at path.
func (u *Unit) HasCodeOf(path string) bool {
	for file := range u.module().Directives(".file") {
		if sameFile(lineinfo.Path(file), path) {
			return true
		}
	}
	return false
}

// Reads reports whether the compiler read the file at path.
func (u *Unit) Reads(path string) bool {
	for input := range u.sources.hashes {
		if sameFile(input, path) {
			return true
		}
	}
	return false
}

// sameFile sees through links to folders, and through the letter case of Windows.
func sameFile(a, b string) bool {
	if !strings.EqualFold(filepath.Base(a), filepath.Base(b)) {
		return false
	}
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
