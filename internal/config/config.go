// Package config reads ptx-lsp.toml, the settings that a project shares between
// editors and the command line. Such a file comes with code that the user may
// not trust, so it can never name a program to run or a file to write.
package config

import (
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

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

	dir     string
	include []string
}

// Includes reports whether an include pattern matches the absolute path.
func (c Config) Includes(path string) bool {
	if len(c.include) == 0 {
		return false
	}
	relative, err := filepath.Rel(c.dir, path)
	return err == nil && slices.ContainsFunc(c.include, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, filepath.ToSlash(relative))
	})
}
