package report

import (
	"bytes"
	"io"
	"regexp"
	"strings"
)

// A PlainWriter passes on what a kernel prints, line by line, as text that
// cannot act on a terminal or a CI runner.
type PlainWriter struct {
	out  io.Writer
	line []byte
	err  error // the first
}

// NewPlainWriter returns a writer to out, which must be closed.
func NewPlainWriter(out io.Writer) *PlainWriter { return &PlainWriter{out: out} }

// runnerCommand matches how the commands of GitHub's and Azure's runners start.
var runnerCommand = regexp.MustCompile(`^\s*::|##\w*\[`)

func (w *PlainWriter) Write(text []byte) (int, error) {
	const longest = 1 << 20
	for piece := range bytes.Lines(text) {
		if w.line = append(w.line, piece...); piece[len(piece)-1] == '\n' || len(w.line) > longest {
			w.flush()
		}
	}
	return len(text), w.err
}

// Close ends the last line, and returns the first error.
func (w *PlainWriter) Close() error {
	if len(w.line) > 0 {
		w.flush()
	}
	return w.err
}

func (w *PlainWriter) flush() {
	line := Printable(strings.TrimRight(string(w.line), "\r\n"))
	line = runnerCommand.ReplaceAllStringFunc(line, strings.NewReplacer("::", `\::`, "[", `\[`).Replace)
	if w.line = w.line[:0]; w.err == nil {
		_, w.err = io.WriteString(w.out, line+"\n")
	}
}
