package server

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/summary"
)

// showGraphCommand is the client's, if it lists that in the capability
// experimental.commands.commands. It takes a URI and a position.
const showGraphCommand = "ptx.showControlFlowGraph"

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
	for _, module := range doc.Modules() {
		var kernels []index.Scope
		first := len(lenses)
		for kernel, body := range kernelsOf(module) {
			data := rawJSON(lensData{doc.uri, kernel.Name()})
			kernels, lenses = append(kernels, body), append(lenses, protocol.CodeLens{Range: doc.rangeOf(kernel.Span()), Data: data})
		}
		if doc.isSmall() { // Otherwise the client resolves those that it shows.
			if err := s.fillLenses(ctx, doc, module, kernels, lenses[first:]); err != nil {
				return nil, err
			}
		}
	}
	return append(lenses, s.runLenses(doc)...), nil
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
	module := doc.ModuleAt(doc.offset(lens.Range.Start))
	kernel, ok := module.Module().Declared(data.Kernel)
	if !ok || kernel.Kind() != index.Kernel {
		return lens, nil
	}
	kernel, _ = kernel.Definition()
	resolved := []protocol.CodeLens{*lens}
	return &resolved[0], s.fillLenses(ctx, doc, module, []index.Scope{kernel.Body()}, resolved)
}

// fillLenses gives each kernel's lens its title, and a command if the client has that.
func (s *server) fillLenses(ctx context.Context, doc *snapshot, module *index.Index, kernels []index.Scope, lenses []protocol.CodeLens) error {
	described, err := summary.Describe(ctx, module, kernels...)
	assembled, keyOf := orZero(doc.assembled.Load()).kernels, kernelKeys(module)
	for i, stats := range described {
		registers, occupancy := "", stats.Occupancy()
		if stats.Live != nil {
			registers = fmt.Sprintf("~%d live registers (estimate before allocation)", stats.Live.Registers)
		}
		if len(assembled) > 0 {
			if kernel, ok := assembled[keyOf(stats.Function.Body())]; ok {
				target, _ := isa.ParseTarget(kernel.architecture)
				registers, occupancy = kernel.String(), stats.CompiledOccupancy(target, int64(kernel.Registers))
			}
		}
		command := protocol.Command{Title: lensTitle(registers, occupancy, stats)}
		if s.client.showsGraph {
			command.Title, command.Command = "Show graph · "+command.Title, showGraphCommand
			command.Arguments = []protocol.LSPAny{rawJSON(doc.uri), rawJSON(doc.position(stats.Function.Span().Start))}
		}
		lenses[i].Command = command
	}
	return err
}

func (k assembledKernel) String() string {
	source := "ptxas for " + k.architecture
	if k.unlinked {
		source += ", before linking"
	}
	return fmt.Sprintf("%s: %d registers, %d B stack, %d B spill stores, %d B spill loads", source, k.Registers, k.StackBytes, k.SpillStoreBytes, k.SpillLoadBytes)
}

// maxLensMix is how many of the most frequent instructions a lens names.
const maxLensMix = 3

func lensTitle(registers string, occupancy *summary.Occupancy, stats *summary.Stats) string {
	var parts, mix []string
	add := func(format string, args ...any) { parts = append(parts, fmt.Sprintf(format, args...)) }
	if registers != "" {
		add("%s", registers)
	}
	if occupancy != nil {
		add("%s", occupancyTitle(occupancy))
	}
	if stats.DynamicShared {
		add("%d B + dynamic shared", stats.SharedBytes)
	} else {
		add("%d B shared", stats.SharedBytes)
	}
	add("%d B local", stats.LocalBytes)
	add("%d B parameters", stats.ParameterBytes)
	for _, op := range stats.Mix[:min(maxLensMix, len(stats.Mix))] {
		mix = append(mix, fmt.Sprintf("%d %s", op.Count, op.Kind))
	}
	if len(stats.Mix) > maxLensMix {
		mix = append(mix, "…")
	}
	if stats.Instructions > 1 && mix != nil {
		add("%d instructions (%s)", stats.Instructions, strings.Join(mix, ", "))
	}
	return strings.Join(parts, " · ")
}

// occupancyTitle marks an estimate with ~, as the registers before it are marked.
func occupancyTitle(o *summary.Occupancy) string {
	title := phrase.Counted(o.Blocks, "block") + " per SM"
	if o.EstimatedRegisters {
		title = "~" + title
	}
	if o.AssumedThreads {
		title += fmt.Sprintf(" if of %d threads", o.Threads)
	}
	if o.WithoutDynamicShared {
		title += " before dynamic shared"
	}
	if title += ", " + o.Limit(); o.Gain() != "" {
		title += " (" + o.Gain() + ")"
	}
	return title
}
