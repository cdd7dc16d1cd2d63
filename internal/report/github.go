package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

// The escapes of workflow commands. Line breaks need none: Printable leaves none.
var (
	githubMessage  = strings.NewReplacer("%", "%25")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// writeGitHub writes the workflow commands that annotate a pull request.
func writeGitHub(out io.Writer, files []File) {
	for _, file := range files {
		path := githubProperty.Replace(Printable(filepath.ToSlash(filepath.Clean(file.path))))
		for _, f := range file.findings {
			fmt.Fprintf(out, "::%s file=%s,line=%d,endLine=%d", githubCommand(f.severity), path, f.start.line, f.end.line)
			if f.start.line == f.end.line { // GitHub takes columns only within one line.
				fmt.Fprintf(out, ",col=%d,endColumn=%d", f.start.column, f.end.column)
			}
			fmt.Fprintf(out, ",title=%s::%s", f.code, githubMessage.Replace(f.message))
			for _, note := range f.notes {
				fmt.Fprint(out, "%0A", githubMessage.Replace(fmt.Sprintf("%s:%d: %s", Printable(note.path), note.start.line, note.message)))
			}
			fmt.Fprintln(out)
		}
	}
}

func githubCommand(severity diag.Severity) string {
	if severity == diag.Error || severity == diag.Warning {
		return severity.String()
	}
	return "notice"
}
