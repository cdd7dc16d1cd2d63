// Package compdb works out how to compile a file of CUDA, from compile_commands.json
// and the user's flags. The database belongs to a repository, so only known flags
// are taken from it. The package never runs a program.
package compdb

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/files"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
)

const databaseName = "compile_commands.json"

// A Recipe is one way to compile a file.
type Recipe struct {
	toolchain.Build
	PtxasFlags []string
	// Project is the folder that the database serves, or else that of the file.
	Project string

	isCUDA bool
}

// Flags are the user's own flags for nvcc. They count after those of the database.
type Flags struct {
	Words  []string
	Folder string // that relative paths start from
}

// ErrNotCUDA is the cause when a file is plain C or C++.
var ErrNotCUDA = errors.New("it is not compiled as CUDA, and no CUDA source is known to include it")

// maxIncluders bounds the compiles that one header can cost.
const maxIncluders = 3

// Find returns the ways to compile the file at an absolute path, the most
// promising first. Those for a header compile a source that includes it, if there is one.
func Find(path string, user Flags) ([]Recipe, error) {
	project, entries, err := load(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	entries = append(entries, neighbours(path, entries)...)
	self, _ := os.Stat(path)
	rank := func(e entry) int {
		if info, _ := os.Stat(e.File); filepath.Base(e.File) == filepath.Base(path) && os.SameFile(info, self) {
			return -len(path) - 1
		}
		return -len(sharedFolder(e.File, path))
	}
	for i := range entries {
		entries[i].rank = rank(entries[i])
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.rank - b.rank })

	var includers []Recipe
	var alone *Recipe // the file itself, with the flags of the nearest source
	includes := includeGraph{}
	for _, e := range entries {
		isOwn := e.rank < -len(path)
		recipe, err := e.recipe(project, user)
		switch {
		case err != nil && (isOwn || alone == nil && files.HasExtension(e.File, ".cu")):
			return nil, err
		case err != nil || !recipe.isCUDA:
			continue
		case isOwn || files.HasExtension(path, ".cu"):
			recipe.Source = path
			return []Recipe{recipe}, nil
		case includes.reaches(recipe.Build, self):
			if includers = append(includers, recipe); len(includers) == maxIncluders {
				return includers, nil
			}
		}
		alone = cmp.Or(alone, &recipe)
	}
	switch {
	case includers != nil:
		return includers, nil
	case !files.HasExtension(path, ".cu", ".cuh"):
		return nil, ErrNotCUDA
	case alone == nil:
		recipe, err := entry{File: path}.recipe(project, user)
		return []Recipe{recipe}, err
	}
	alone.Source = path
	return []Recipe{*alone}, nil
}

// An entry is one command of a database.
type entry struct {
	Directory, File, Command string
	Arguments                []string

	database string
	rank     int
}

// load reads the nearest database at or above a folder.
func load(start string) (project string, entries []entry, err error) {
	for folder := start; ; folder = filepath.Dir(folder) {
		for _, path := range []string{filepath.Join(folder, databaseName), filepath.Join(folder, "build", databaseName)} {
			if isFile(path) {
				entries, err = parse(path)
				return folder, entries, err
			}
		}
		if folder == filepath.Dir(folder) {
			return start, nil, nil
		}
	}
}

func parse(path string) (entries []entry, err error) {
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &entries); err != nil {
		if _, misshapen := errors.AsType[*json.UnmarshalTypeError](err); misshapen {
			err = errors.New("it is not a list of objects with a directory, a file, and a command or arguments")
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i := range entries {
		e := &entries[i]
		e.database, e.Directory = path, absolute(filepath.Dir(path), e.Directory)
		e.File = absolute(e.Directory, e.File)
	}
	return entries, nil
}

// neighbours stands in for a database that has no CUDA, with the sources near a header.
func neighbours(path string, known []entry) (entries []entry) {
	if files.HasExtension(path, ".cu") || slices.ContainsFunc(known, func(e entry) bool { return files.HasExtension(e.File, ".cu") }) {
		return nil
	}
	here := filepath.Dir(path)
	for _, folder := range []string{here, filepath.Dir(here), filepath.Join(here, "..", "src")} {
		found, _ := os.ReadDir(folder)
		for _, file := range found {
			if files.HasExtension(file.Name(), ".cu") {
				entries = append(entries, entry{File: filepath.Join(folder, file.Name())})
			}
		}
	}
	return entries
}

func (e entry) recipe(project string, user Flags) (_ Recipe, err error) {
	recipe := Recipe{Build: toolchain.Build{Source: e.File}, Project: project, isCUDA: files.HasExtension(e.File, ".cu")}
	line := slices.Clone(e.Arguments)
	if line == nil {
		line, err = Split(e.Command)
	}
	if err == nil {
		err = (&reader{Recipe: &recipe, folder: e.Directory}).read(line)
	}
	if err != nil {
		return recipe, fmt.Errorf("%s: the command for %s: %w", e.database, filepath.Base(e.File), err)
	}
	err = (&reader{Recipe: &recipe, folder: user.Folder, fromUser: true}).read(slices.Clone(user.Words))
	return recipe, err
}

// sharedFolder returns the longest start of two paths that ends with a separator.
func sharedFolder(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return a[:strings.LastIndexByte(a[:n], filepath.Separator)+1]
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// readFile refuses pipes and devices, which a repository could name to hold us up.
func readFile(path string) (string, error) {
	if exists(path) && !isFile(path) {
		return "", fmt.Errorf("%s: not a regular file", path)
	}
	return files.Read(path)
}
