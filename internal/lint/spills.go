package lint

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/lineinfo"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const registerSpill diag.Code = "register-spill"

// maxSpillSites is how many places one finding names.
const maxSpillSites = 4

// spillFindings gives one finding for each function that spills. Only then does it disassemble.
func spillFindings(ctx context.Context, module *index.Index, target isa.Target, result *toolchain.Result, options toolchain.Options) (findings diag.List, err error) {
	var listing toolchain.Listing
	for function := range sem.NewModule(module, sem.Options{}).Functions() {
		usage := result.Functions[function.Name()]
		if usage.SpillStoreBytes+usage.SpillLoadBytes == 0 || !function.HasBody() || result.Err() != nil {
			continue
		}
		if findings == nil {
			listing, err = toolchain.Disassemble(ctx, module.File().Text(), target.String(), options)
			if err != nil && !errors.Is(err, toolchain.ErrMissing) {
				return nil, err
			}
		}
		finding := findings.Add(diag.Info, registerSpill, function.Span(), "%s spills registers: %d bytes are stored and %d loaded",
			mangled.Display(function.Name()), usage.SpillStoreBytes, usage.SpillLoadBytes)
		if usage.Registers > 0 {
			finding.Append(", with %d registers a thread", usage.Registers)
		}
		sites := spillSites(module, function, listing)
		for i, site := range sites[:min(len(sites), maxSpillSites)] {
			if count := phrase.Counted(site.count, "spill instruction"); i == 0 {
				finding.Append("; this line has %s", count).Span = site.span
			} else {
				finding.Note(site.span, "this line has %s", count)
			}
		}
	}
	return findings, nil
}

// A spillSite is a line of the source, or of the PTX if that names none.
type spillSite struct {
	span  syntax.Span
	count int
}

// spillSites puts the site with most spills first.
func spillSites(module *index.Index, function sem.Function, listing toolchain.Listing) (sites []spillSite) {
	code, isListed := listing[function.Name()]
	if !isListed { // It lies in the kernels that call it.
		for _, callerCode := range listing {
			code = append(code, callerCode...)
		}
	}
	table, siteOf := lineinfo.Of(module), map[any]int{}
	for _, instruction := range code {
		if opcode := instruction.Opcode(); opcode != "STL" && opcode != "LDL" || instruction.Line == 0 {
			continue
		}
		span := spanOfLine(module, instruction.Line)
		// The SASS does not tell a spill from the use of a local array.
		if !function.Body().Span().Contains(span.Start) || strings.Contains(module.File().Slice(span), ".local") {
			continue
		}
		var key any = span
		if frames := table.Near(span.Start); frames != nil {
			for i := range frames {
				frames[i].Column = 0
			}
			key = lineinfo.Describe(frames)
		}
		if _, known := siteOf[key]; !known {
			siteOf[key], sites = len(sites), append(sites, spillSite{span: span})
		}
		sites[siteOf[key]].count++
	}
	slices.SortFunc(sites, func(a, b spillSite) int { return cmp.Or(b.count-a.count, a.span.Start-b.span.Start) })
	return sites
}
