package workspace

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/lineinfo"
)

// Sources finds the files that a module was compiled from.
type Sources struct {
	// Folder holds the module. It is "" if that is not a file.
	Folder string
	// Map gives a folder here for one on another machine. A relative one is relative to Folder.
	Map map[string]string
}

// Find returns the path on this machine of the file that a .file names.
// Its error is a message for the user.
func (s Sources) Find(name string) (string, error) {
	local, mapped := s.translate(name)
	if !mapped && strings.HasPrefix(strings.ReplaceAll(name, `\`, "/"), "//") && os.PathSeparator == '\\' {
		// Merely looking would make Windows log in to whichever host the file names.
		return "", fmt.Errorf("the source %s is on a network share; the setting sourceMap can allow it", name)
	}
	if !filepath.IsAbs(local) && !windowsDrive.MatchString(local) {
		if s.Folder == "" {
			return "", fmt.Errorf("the source %s has a relative path, but this document is not saved in a folder", name)
		}
		local = filepath.Join(s.Folder, local)
	}
	if info, err := os.Stat(local); err == nil && info.Mode().IsRegular() {
		return local, nil
	}
	if mapped {
		return "", fmt.Errorf("the source %s was not found at %s, where the setting sourceMap puts it", name, local)
	}
	return "", fmt.Errorf("the source %s was not found; the setting sourceMap can say where it is", local)
}

var windowsDrive = regexp.MustCompile(`^[a-zA-Z]:`)

// translate applies the longest folder of the map that holds name.
func (s Sources) translate(name string) (local string, mapped bool) {
	name = strings.ReplaceAll(name, `\`, "/")
	local, longest := name, -1
	for there, here := range s.Map {
		there = strings.TrimSuffix(path.Clean(strings.ReplaceAll(there, `\`, "/")), "/")
		if rest, ok := strings.CutPrefix(path.Clean(name)+"/", there+"/"); ok && len(there) > longest {
			local, longest = filepath.Join(here, rest), len(there)
		}
	}
	return filepath.FromSlash(local), longest >= 0
}

// Line returns the text of the line at a position, or "" if that has no line.
// Its error is a message for the user.
func (s Sources) Line(at lineinfo.Position) (string, error) {
	local, err := s.Find(at.File)
	if err != nil || at.Line <= 0 {
		return "", err
	}
	text, err := readText(local)
	if err != nil {
		return "", fmt.Errorf("cannot read %w", err)
	}
	number := 0
	for line := range strings.Lines(text) {
		if number++; number == at.Line {
			return strings.TrimRight(line, "\r\n"), nil
		}
	}
	return "", fmt.Errorf("the source %s ends before line %d, so it has changed since it was compiled", local, at.Line)
}
