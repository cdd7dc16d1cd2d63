package dryrun

import (
	"fmt"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Report is how far a dry run came. Unlike a [Result], it is small and holds on to no text.
type Report struct {
	// Shape has the block and the cluster. It is zero if the kernel could not start.
	Shape          launch.Request
	Guessed        bool
	Reached, Total int
	Faults         int
	// Stop has no Reason if the run came to its end.
	Stop Stop
	// Hangs and Breaks say that it stopped at a fault which is reported: a hang, or another.
	Hangs, Breaks bool
	Cut           bool
}

// Report returns how far the run came.
func (r *Result) Report() Report {
	report := Report{Shape: launch.Request{Block: r.Launch.Block, Cluster: r.Launch.Cluster}, Guessed: r.Guessed,
		Reached: r.Reached, Total: r.Total, Faults: len(r.Faults), Cut: r.Cut}
	if r.Stop != nil {
		report.Stop = *r.Stop
		for _, f := range r.Faults {
			report.Hangs, report.Breaks = report.Hangs || f.Hang, report.Breaks || f.Fatal && !f.Hang
		}
	}
	return report
}

// Describe words the report in one line, which says "no fault" only of a run that came to its end.
func (r Report) Describe(file *syntax.File) string {
	where := ""
	if r.Stop.At != (syntax.Span{}) {
		line, _ := file.Position(r.Stop.At.Start)
		where = fmt.Sprint(" at line ", line+1)
	}
	reason, _, _ := strings.Cut(r.Stop.Reason, "\n")
	if reason = phrase.Clip(reason, 120, "..."); r.Total == 0 && reason != "" {
		return fmt.Sprintf("cannot start%s: %s", where, reason)
	}
	outcome := "no fault"
	if r.Faults > 0 {
		outcome = phrase.Counted(r.Faults, "fault")
	}
	switch {
	case r.Hangs:
		outcome = "hangs" + where
	case r.Breaks:
		outcome = "fails" + where
	case reason != "" && r.Faults > 0:
		outcome += fmt.Sprintf(", then stopped%s: %s", where, reason)
	case reason != "":
		outcome = fmt.Sprintf("unfinished%s: %s", where, reason)
	}
	shape := r.Shape.String()
	if r.Guessed {
		shape = "a guessed " + shape
	}
	return fmt.Sprintf("%s, with %s, reaching %d of %s", outcome, shape, r.Reached, phrase.Counted(r.Total, "instruction"))
}
