package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

// A style is the parameter of a terminal's "select graphic rendition".
type style string

const (
	bold    style = "1"
	red     style = "1;31"
	green   style = "1;32"
	magenta style = "1;35"
	cyan    style = "1;36"
)

type textWriter struct {
	out   io.Writer
	color bool
}

func writeText(out io.Writer, files []File, color bool) {
	w := textWriter{out, color}
	for _, file := range files {
		for _, f := range file.findings {
			w.remark(f.remark, w.paint(severityStyle(f.severity), f.severity.String()+":"), " ["+string(f.code)+"]")
			for _, note := range f.notes {
				w.remark(note, w.paint(cyan, "note:"), "")
			}
			for _, fix := range f.fixes {
				fmt.Fprintf(out, "      = %s %s\n", w.paint(green, "fix:"), fix)
			}
		}
		writeOmitted(out, file)
	}
}

// remark puts a gutter before the source, so that no line of it can pass for a
// finding or for a command to a CI runner.
func (w textWriter) remark(r remark, label, suffix string) {
	where := fmt.Sprintf("%s:%d:%d:", Printable(r.path), r.start.line, r.start.column)
	fmt.Fprintf(w.out, "%s %s %s%s\n", w.paint(bold, where), label, r.message, suffix)

	gutter := fmt.Sprintf("%5d", r.start.line)
	underline := "^" + strings.Repeat("~", max(0, runewidth.StringWidth(r.excerpt.marked)-1))
	fmt.Fprintf(w.out, "%s | %s%s%s\n", gutter, r.excerpt.before, r.excerpt.marked, r.excerpt.after)
	fmt.Fprintf(w.out, "%s | %s%s\n", blanks(gutter), blanks(r.excerpt.before), w.paint(green, underline))
}

// blanks is as wide as text on any terminal, because it keeps the tabs.
func blanks(text string) string {
	pieces := strings.Split(text, "\t")
	for i, piece := range pieces {
		pieces[i] = strings.Repeat(" ", runewidth.StringWidth(piece))
	}
	return strings.Join(pieces, "\t")
}

func (w textWriter) paint(s style, text string) string {
	if !w.color {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func severityStyle(severity diag.Severity) style {
	switch severity {
	case diag.Error:
		return red
	case diag.Warning:
		return magenta
	default:
		return cyan
	}
}
