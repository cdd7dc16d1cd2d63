package server

import (
	"fmt"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// runKernelCommand is the client's, like showGraphCommand. It takes a URI, the name of a kernel and flags, for ptx-lsp run.
const runKernelCommand = "ptx.runKernel"

// runLenses returns for each kernel a lens on its launch comment that runs it, and one on its brace that
// tells of its dry run. The line of its name is full already.
func (s *server) runLenses(doc *snapshot) (lenses []protocol.CodeLens) {
	runs := doc.readRuns()
	for _, kernel := range runs.Kernels() {
		if c := kernel.Comment; c != nil && c.Mistake == nil && s.client.runsKernels && doc.path != "" {
			arguments := []protocol.LSPAny{rawJSON(doc.uri), rawJSON(kernel.Name()), rawJSON(printFlags(c.Binding))}
			lenses = append(lenses, lensAt(doc, c.Span.Start, protocol.Command{Title: "Run with this launch", Command: runKernelCommand, Arguments: arguments}))
		}
		if !s.settings().DryRun {
			continue
		}
		command, brace := protocol.Command{Title: "Dry run: not yet done"}, kernel.Body().Brace().Span().Start
		if report := runs.Report(kernel); report != nil {
			if command.Title = "Dry run: " + report.Describe(doc.File()); s.client.showsPictures && report.Total > 0 {
				command.Title, command.Command = "Show timeline · "+command.Title, showPictureCommand
				command.Arguments = []protocol.LSPAny{rawJSON(doc.uri), rawJSON(doc.position(brace)), rawJSON(timelinePicture)}
			}
		}
		lenses = append(lenses, lensAt(doc, brace, command))
	}
	return lenses
}

// printFlags show the start of each buffer that the comment makes. Those from files are mostly inputs.
func printFlags(binding *launch.Binding) []string {
	const shown = 32
	flags := []string{}
	for i := range binding.Values {
		if buffer, err := binding.Buffer(fmt.Sprint(i)); err == nil && buffer.Array != nil {
			flags = append(flags, fmt.Sprintf("--print=%d:0..%d", i, min(shown, buffer.Size/buffer.Array.Type.Size)))
		}
	}
	return flags
}

func lensAt(doc *snapshot, offset int, command protocol.Command) protocol.CodeLens {
	return protocol.CodeLens{Range: doc.rangeOf(syntax.Span{Start: offset, End: offset + 1}), Command: command}
}
