package server

import (
	"context"
	"fmt"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/dryrun"
	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/rerun"
	"github.com/ptx-lsp/ptx-lsp/internal/trace"
)

// runs are the dry runs of one version of a document.
type runs struct {
	*rerun.Version
	of *lint.Source
}

func (doc *snapshot) readRuns() *rerun.Version {
	known := doc.runs.Load()
	if known == nil || known.of != doc.Source {
		if known = (&runs{doc.earlierRuns.Read(doc.Modules()), doc.Source}); doc.latest.Load().source == doc.Source {
			doc.runs.Store(known)
		}
	}
	return known.Version
}

// resultAt returns the dry run that covers an offset, or nil. In a large text it
// neither reads the kernels nor runs one before its turn, so that requests stay quick during typing.
func (s *server) resultAt(ctx context.Context, doc *snapshot, offset int) *dryrun.Result {
	if known := doc.runs.Load(); !s.settings().DryRun || !doc.isSmall() && (known == nil || known.of != doc.Source) {
		return nil
	}
	runs := doc.readRuns()
	if kernel := runs.KernelAt(offset); kernel != nil && (doc.isSmall() || runs.Report(kernel) != nil) {
		if result := runs.Result(ctx, kernel); result != nil && result.Program != nil {
			return result
		}
	}
	return nil
}

func traceOf(result *dryrun.Result) *trace.Run {
	return &trace.Run{Program: result.Program, Block: result.Launch.Block, Blocks: max(1, int(result.Launch.Cluster.Size())), Replay: result.Replay}
}

func captionOf(doc *snapshot, result *dryrun.Result, offset int) string {
	name := ""
	if !result.Kernel.Body().Span().Contains(offset) {
		name = " of " + mangled.Display(result.Kernel.Name())
	}
	return fmt.Sprintf("Dry run%s: %s.", name, result.Report().Describe(doc.File()))
}

// withRun adds to a hover what the dry run did there, and at a fault a link to its timeline.
func (s *server) withRun(ctx context.Context, at place, hover ide.Hover) ide.Hover {
	var result *dryrun.Result
	hover = at.WithRun(ctx, hover, at.offset, func() (*trace.Run, string) {
		if result = s.resultAt(ctx, at.doc, at.offset); result == nil {
			return nil, ""
		}
		return traceOf(result), captionOf(at.doc, result, at.offset)
	})
	if result != nil && s.client.showsPictures && hover.Text.Plain != "" && faultAt(result, at.offset) != nil {
		hover.Text = ide.Paragraphs(pictureLink(at.doc, at.doc.position(at.offset), timelinePicture, "the timeline of this fault"), hover.Text)
	}
	return hover
}

// faultAt returns the fault that is shown at an offset, or else one with a note there, or nil.
func faultAt(result *dryrun.Result, offset int) (noted *machine.Fault) {
	for _, f := range result.Faults {
		if f.Span.Contains(offset) {
			return f
		}
		if noted == nil && slices.ContainsFunc(f.Notes, func(n diag.Note) bool { return n.Span.Contains(offset) }) {
			noted = f
		}
	}
	return noted
}

// paintTimeline draws the fault at a position, or else the first one of the kernel, or else the start of its run.
func (s *server) paintTimeline(ctx context.Context, doc *snapshot, position protocol.Position) (*picture, error) {
	if !s.settings().DryRun || doc.Language() != lint.PTX {
		return nil, nil
	}
	runs, offset := doc.readRuns(), doc.offset(position)
	kernel := runs.KernelAt(offset)
	if kernel == nil {
		return nil, nil
	}
	// The picture is not asked for again when a deeper run ends, so it takes that now.
	result := runs.DeepResult(ctx, kernel)
	if result == nil || result.Program == nil {
		return nil, ctx.Err()
	}
	fault := faultAt(result, offset)
	if fault == nil && len(result.Faults) > 0 {
		fault = result.Faults[0]
	}
	timeline := traceOf(result).Timeline(ctx, fault, captionOf(doc, result, offset))
	drawn := &picture{Title: "Timeline: " + mangled.Display(kernel.Name()), SVG: timeline.SVG}
	for i, span := range timeline.Marks {
		drawn.Marks = append(drawn.Marks, mark{fmt.Sprint(i), doc.rangeOf(span)})
	}
	return drawn, ctx.Err()
}
