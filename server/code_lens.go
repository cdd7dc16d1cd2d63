package server

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/flow"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
)

// showGraphCommand is the client's; it takes a URI and a position.
const showGraphCommand = "ptx.showControlFlowGraph"

// maxEagerLensBytes is the largest file whose lenses come with their figures.
// In a larger one the client resolves those that it shows.
const maxEagerLensBytes = 256 << 10

// lensData names the kernel, which an edit since may have moved.
type lensData struct {
	URI    uri.URI `json:"uri"`
	Kernel string  `json:"kernel"`
}

func (s *server) codeLenses(ctx context.Context, doc *snapshot, _ *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	lenses := []protocol.CodeLens{}
	if !s.settings().CodeLens {
		return lenses, nil
	}
	var kernels []index.Scope
	for body := range doc.Index().Functions() {
		kernel, ok := body.Function()
		if !ok || kernel.Kind() != index.Kernel || !body.Brace().Exists() {
			continue
		}
		data := rawJSON(lensData{doc.uri, kernel.Name()})
		kernels, lenses = append(kernels, body), append(lenses, protocol.CodeLens{Range: doc.rangeOf(kernel.Span()), Data: data})
	}
	if doc.File().Len() > maxEagerLensBytes {
		return lenses, nil
	}
	stats, err := flow.Describe(ctx, doc.Index(), kernels...)
	for i, kernel := range stats {
		lenses[i].Command = lensCommand(doc, kernel)
	}
	return lenses, err
}

// resolveCodeLens returns the lens as it came if its kernel is gone, and null if its document is.
func (s *server) resolveCodeLens(ctx context.Context, lens *protocol.CodeLens) (*protocol.CodeLens, error) {
	data, err := decode[lensData](lens.Data)
	if err != nil {
		return nil, err
	}
	doc := s.openSnapshot(data.URI)
	if doc == nil || doc.Language() != lint.PTX {
		return nil, nil
	}
	kernel, ok := doc.Index().Module().Declared(data.Kernel)
	if !ok || kernel.Kind() != index.Kernel {
		return lens, nil
	}
	kernel, _ = kernel.Definition()
	stats, err := flow.Describe(ctx, doc.Index(), kernel.Body())
	if len(stats) > 0 {
		lens.Command = lensCommand(doc, stats[0])
	}
	return lens, err
}

func lensCommand(doc *snapshot, stats *flow.Stats) protocol.Command {
	arguments := []protocol.LSPAny{rawJSON(doc.uri), rawJSON(doc.position(stats.Function.Span().Start))}
	return protocol.Command{Title: lensTitle(doc, stats), Command: showGraphCommand, Arguments: arguments}
}

// maxLensMix is how many of the most frequent instructions a lens names.
const maxLensMix = 3

func lensTitle(doc *snapshot, stats *flow.Stats) string {
	var parts, mix []string
	add := func(format string, args ...any) { parts = append(parts, fmt.Sprintf(format, args...)) }
	if usage, ok := doc.assembledUsage(stats.Function.Body()); ok {
		add("ptxas: %d registers, %d B stack, %d B spill stores, %d B spill loads", usage.Registers, usage.StackBytes, usage.SpillStoreBytes, usage.SpillLoadBytes)
	} else if stats.Live != nil {
		add("~%d live registers (estimate before allocation)", stats.Live.Registers)
	}
	if stats.DynamicShared {
		add("%d B + dynamic shared", stats.SharedBytes)
	} else {
		add("%d B shared", stats.SharedBytes)
	}
	add("%d B local", stats.LocalBytes)
	add("%d B parameters", stats.ParameterBytes)
	for _, op := range stats.Mix[:min(maxLensMix, len(stats.Mix))] {
		mix = append(mix, fmt.Sprintf("%d %s", op.Count, op.Name))
	}
	if len(stats.Mix) > maxLensMix {
		mix = append(mix, "…")
	}
	if stats.Instructions > 1 && mix != nil {
		add("%d instructions (%s)", stats.Instructions, strings.Join(mix, ", "))
	}
	return strings.Join(parts, " · ")
}
