package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

// A tally counts for the closing line.
type tally struct {
	files      int
	bySeverity [diag.Hint + 1]int
	// omitted are past the limit, and of unknown severity; known are in the baseline.
	omitted, known int
}

// count takes findings that come gravest first.
func (t *tally) count(findings []diag.Finding, omitted int) {
	for _, f := range findings {
		t.bySeverity[f.Severity]++
	}
	if t.bySeverity[diag.Hint] > 0 {
		t.bySeverity[diag.Hint] += omitted
	} else {
		t.omitted += omitted
	}
}

func (t *tally) add(other tally) {
	t.files, t.omitted, t.known = t.files+other.files, t.omitted+other.omitted, t.known+other.known
	for severity, n := range other.bySeverity {
		t.bySeverity[severity] += n
	}
}

func (t *tally) line(foldsHints bool) string {
	hints := phrase.Counted(t.bySeverity[diag.Hint], "hint")
	if foldsHints {
		hints += " (shown by --severity hint)"
	}
	parts := slices.DeleteFunc([]string{
		phrase.Counted(t.bySeverity[diag.Error], "error"),
		phrase.Counted(t.bySeverity[diag.Warning], "warning"),
		fmt.Sprint(t.bySeverity[diag.Info], " info"),
		hints,
		fmt.Sprint(t.omitted, " more not shown"),
	}, func(part string) bool { return part[0] == '0' })
	if len(parts) == 0 {
		parts = append(parts, "no findings")
	}
	line := phrase.Counted(t.files, "file") + ": " + strings.Join(parts, ", ")
	if t.known > 0 {
		line += fmt.Sprintf("; %d in the baseline", t.known)
	}
	return line
}
