package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/files"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
)

// A search chooses the files that a command works on, and knows their settings.
type search struct {
	exclude      config.Patterns
	gitignore    *bool // nil leaves it to the settings
	forceExclude bool

	workingDir string
	configs    config.Finder
	git        files.Gitignore
}

func (s *search) addFlags(flags *pflag.FlagSet) {
	flags.Func("exclude", "in a search, skip what matches `PATTERN`, such as build or 'test/**/*.ptx'; may be repeated", func(text string) error {
		pattern, err := config.ParseExclude(filepath.ToSlash(text))
		s.exclude = append(s.exclude, pattern)
		return err
	})
	flags.BoolFunc("gitignore", "in a search, skip what git ignores", func(text string) error {
		on, err := strconv.ParseBool(text)
		s.gitignore = &on
		return err
	})
	flags.BoolVar(&s.forceExclude, "force-exclude", false, "also skip a named file that a search would not take")
}

func (s *search) find(ctx context.Context, named []string, wanted func(path string) bool) (_ []string, err error) {
	if s.workingDir, err = os.Getwd(); err != nil {
		return nil, err
	}
	found, err := files.FindExcept(ctx, named, wanted, s.skips)
	if s.forceExclude {
		found = slices.DeleteFunc(found, func(path string) bool { return path != stdinPath && (!wanted(path) || s.skipsOnTheWayTo(path)) })
	}
	return found, err
}

// mayHoldPTX chooses the files for check.
func (s *search) mayHoldPTX(path string) bool {
	if isForGPU(path) {
		return true
	}
	settings, _ := s.settings(path) // Checking the file reports bad settings.
	language := s.languageOf(path, settings)
	if language == lint.CPP && settings.HasIncludes() {
		return settings.Includes(s.absolute(path))
	}
	return language != lint.PTX
}

func isForGPU(path string) bool { return files.HasExtension(path, ".ptx", ".cu", ".cuh") }

// isStray reports whether a file that a search took by its extension is not worth a complaint: a
// broken link, or one that is not text and has no asm, as the resource.h of a Windows program.
func isStray(path, text string, readErr error) bool {
	return !isForGPU(path) && (errors.Is(readErr, fs.ErrNotExist) ||
		files.RequireText(text) != nil && !strings.Contains(text, "a\x00s\x00m"))
}

func (s *search) skips(root, path string, isDir bool) bool {
	settings, _ := s.settings(path)
	if s.gitignore != nil {
		settings.Gitignore = *s.gitignore
	}
	path = s.absolute(path)
	return s.exclude.Match(s.workingDir, path) || s.exclude.Match(s.absolute(root), path) ||
		settings.Excludes(path) || settings.Gitignore && s.git.Ignores(path, isDir)
}

func (s *search) skipsOnTheWayTo(path string) bool {
	for at, isDir := s.absolute(path), false; at != s.workingDir && at != filepath.Dir(at); at, isDir = filepath.Dir(at), true {
		if s.skips(s.workingDir, at, isDir) {
			return true
		}
	}
	return false
}

func (s *search) settings(path string) (config.Config, error) { return s.configs.For(s.absolute(path)) }

// languageOf takes an included file with no extension, such as cuda/ptx, for a header.
func (s *search) languageOf(path string, settings config.Config) lint.Language {
	if path != displayName(stdinPath) && filepath.Ext(path) == "" && settings.Includes(s.absolute(path)) {
		return lint.CPP
	}
	return lint.LanguageOf(path)
}

func (s *search) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.workingDir, path)
}
