// Package config reads ptx-lsp.toml, the settings that a project shares between
// editors and the command line. Such a file comes with code that the user may
// not trust, so it can never name a program to run or a file to write.
package config

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// FileName is the name of a project's settings.
const FileName = "ptx-lsp.toml"

// Config is the contents of one file. The zero Config has the defaults.
type Config struct {
	// Levels overrides the severity of codes. Severity 0 turns a code off.
	Levels map[diag.Code]diag.Severity
	// InlineAsm is what asm statements in C++ are checked for.
	InlineAsm isa.Platform

	// Gitignore makes a search skip what git ignores.
	Gitignore bool

	dir              string
	include, exclude Patterns
}

// HasIncludes reports whether the settings say which files of C and C++ a search takes.
func (c Config) HasIncludes() bool { return c.include != nil }

// Includes reports whether an include pattern matches the absolute path.
func (c Config) Includes(path string) bool { return c.include.Match(c.dir, path) }

// Excludes reports whether an exclude pattern matches the absolute path.
func (c Config) Excludes(path string) bool { return c.exclude.Match(c.dir, path) }
