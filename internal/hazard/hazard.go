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
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// A rule looks for one kind of mistake.
type rule struct {
	codes []diag.Code
	needs ir.Kind // it is skipped in a function with no such instruction; nil if it always runs
	run   func(*pass)

	// inParts says that in a large function it runs on several parts at once, and beside the other rules.
	inParts bool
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
	apply := func(p *pass, chosen func(rule) bool) []diag.Finding {
		for _, r := range rules {
			if chosen(r) && slices.ContainsFunc(r.codes, wanted) && (r.needs == nil || f.Has(r.needs)) {
				p.Refill()
				r.run(p)
			}
		}
		return slices.DeleteFunc(p.findings, func(f diag.Finding) bool { return !wanted(f.Code) })
	}
	count := 1 + f.NumInstrs()/partSize
	if count == 1 {
		return apply(newPass(f), func(rule) bool { return true })
	}
	found, forks := make([][]diag.Finding, 1+count), f.Fork(count)
	var spares sync.Pool // Growing a sample's tables anew would take a fifth of the time.
	parallel.For(len(found), func(i int) {
		if i == 0 {
			found[0] = apply(newPass(f), func(r rule) bool { return !r.inParts })
			return
		}
		p := newPass(forks[i-1])
		if spare, ok := spares.Get().(*pass); ok {
			p.samples, p.visits = spare.samples, spare.visits
			p.samples.Reset(p.Facts)
		}
		defer spares.Put(p)
		p.part = part{ir.InstrID((i - 1) * f.NumInstrs() / count), ir.InstrID(i * f.NumInstrs() / count)}
		found[i] = apply(p, func(r rule) bool { return r.inParts })
	})
	// Searches from two parts can end at the same place.
	inParts := slices.Concat(found[1:]...)
	diag.Sort(inParts)
	inParts = slices.CompactFunc(inParts, func(a, b diag.Finding) bool { return a.Span == b.Span && a.Code == b.Code })
	return append(found[0], inParts[:min(len(inParts), maxFindings)]...)
}

// partSize counts instructions. It is fixed, so that the result is the same on every machine.
const partSize = 1 << 14
