// Package report writes findings for people and for programs. It never decides
// what is found, and nothing from a checked file can act on a terminal or a CI
// runner through it.
package report

import (
	"bufio"
	"fmt"
	"io"
)

// A Format is a way to write findings.
type Format string

// The formats, by the names that users give.
const (
	Text   Format = "text"
	JSON   Format = "json"
	SARIF  Format = "sarif"
	GitHub Format = "github"
)

// ParseFormat returns the format with the given name.
func ParseFormat(name string) (Format, error) {
	switch format := Format(name); format {
	case Text, JSON, SARIF, GitHub:
		return format, nil
	}
	return "", fmt.Errorf("unknown format %q: use text, json, sarif or github", name)
}

// Options say how to write.
type Options struct {
	Format Format
	// Color turns on the escape sequences of terminals, in the text format.
	Color bool
	// ToolVersion is the version of ptx-lsp, which SARIF records.
	ToolVersion string
}

// Write writes the findings of files to stdout. It tells how many were left out
// on stderr, unless the format has a place for that.
func Write(stdout, stderr io.Writer, files []File, options Options) error {
	out := bufio.NewWriter(stdout) // It keeps the first error for Flush.
	var err error
	switch options.Format {
	case Text:
		writeText(out, files, options.Color)
		return out.Flush()
	case JSON:
		err = writeJSON(out, files)
	case SARIF:
		err = writeSARIF(out, files, options.ToolVersion)
	case GitHub:
		writeGitHub(out, files)
	}
	if err != nil {
		return err
	}
	for _, file := range files {
		writeOmitted(stderr, file)
	}
	return out.Flush()
}

func writeOmitted(out io.Writer, file File) {
	if file.omitted > 0 {
		fmt.Fprintf(out, "%s: %d more findings are not shown\n", Printable(file.path), file.omitted)
	}
}
