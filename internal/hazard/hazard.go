// Package hazard finds mistakes that assemble, and then hang, fault or give wrong numbers.
//
// A rule is a value in a file that is named after its code, and sees one function at a time.
// It never runs on a keystroke, and never warns when unsure.
package hazard

import (
	"context"
	"slices"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// A rule looks for one kind of mistake.
type rule struct {
	codes []diag.Code
	needs ir.Kind // it is skipped in a function with no such instruction; nil if it always runs
	run   func(*pass)

	// starts, if not nil, is the kind of instruction that it searches from; see [pass.starts].
	// In a large function it then runs on several parts at once, and beside the other rules.
	starts ir.Kind
}

// rules run in this order. Of those about one access or register, the first to object silences the others.
var rules = []rule{
	sharedKernelParameterRule,
	divergentCollectiveRule,
	unsetRegisterRule,
	unsetCarryRule,
	divisionByZeroRule,
	wrongAddressSpaceRule,
	outOfBoundsRule,
	misalignedAccessRule,
	divergentBarrierRule,
	shuffleClampRule,
	memberMaskRule,
	sharedRaceRule,
	unsynchronizedMbarrierRule,
	pendingCopyRule,
	missingProxyFenceRule,
	transactionMismatchRule,
	pendingWgmmaRule,
	missingWgmmaFenceRule,
	badDescriptorRule,
	mixedCtaGroupRule,
	tensorMemoryLeakRule,
	pendingTcgen05Rule,
	localArrayRule,
	doublePrecisionRule,
	divisionInLoopRule,
	narrowAccessRule,
	unusedDeclarationRule,
	unreachableCodeRule,
}

// CataloguePage is the page of [diag.Catalogue] that holds this package's codes.
const CataloguePage = "hazards.md"

// Findings returns those of all rules for a file, in the order of the text. The only error is that of ctx.
func Findings(ctx context.Context, ix *index.Index) ([]diag.Finding, error) {
	bodies := slices.Collect(ix.Functions())
	results := make([][]diag.Finding, len(bodies))
	locations := make([][]ir.FileReference, len(bodies))
	earlyReads := make([][]globalUse, len(bodies))
	module := sem.NewModule(ix, sem.Options{})
	spares := sync.Pool{New: func() any { return new(facts.Facts) }}
	ir.LowerEach(ctx, module, bodies, func(i int, f *ir.Func) {
		if f.Link() && !f.Incomplete {
			known := spares.Get().(*facts.Facts)
			defer spares.Put(known)
			known.Reset(f)
			results[i], earlyReads[i] = Check(known), readsBeforeGridWait(known)
		}
		locations[i] = f.UnknownFiles
	})
	findings := slices.Concat(results...)
	findings = append(findings, earlyGridReads(ctx, module, bodies, slices.Concat(earlyReads...))...)
	findings = append(findings, missingSourceFiles(slices.Concat(locations...))...)
	findings = append(findings, nonASCIIComments(ix.File())...)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	diag.Sort(findings)
	return findings, nil
}

// Check returns the findings of one complete function. If codes are given, it looks only for those.
// Each rule has a budget of its own, so that one that gives up does not silence the others.
func Check(f *facts.Facts, codes ...diag.Code) []diag.Finding {
	wanted := func(code diag.Code) bool { return len(codes) == 0 || slices.Contains(codes, code) }
	var (
		whole []*rule
		parts []part
	)
	for i := range rules {
		switch r := &rules[i]; {
		case !slices.ContainsFunc(r.codes, wanted), r.needs != nil && !f.Has(r.needs):
		case r.starts != nil && f.NumInstrs() >= partSize:
			parts = append(parts, partsOf(f, r)...)
		default:
			whole = append(whole, r)
		}
	}
	p := newPass(f)
	ofParts := runBeside(parts, func() {
		for _, r := range whole {
			if p.Refill(); r.starts != nil {
				p.starts = slices.Collect(p.Reachable(r.starts))
			}
			r.run(p)
		}
	})
	return slices.DeleteFunc(append(p.findings, ofParts...), func(f diag.Finding) bool { return !wanted(f.Code) })
}
