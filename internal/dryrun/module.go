package dryrun

import (
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Kernels returns those of a module that can be run.
func Kernels(module *sem.Module) []sem.Function {
	return slices.DeleteFunc(slices.Collect(module.Functions()), func(f sem.Function) bool { return !f.IsKernel() || !f.HasBody() })
}

// Module runs all the kernels of a module, and returns what they find beyond the findings of the static rules.
func Module(ctx context.Context, module *sem.Module, static []diag.Finding) []diag.Finding {
	kernels := Kernels(module)
	found := make([][]diag.Finding, len(kernels))
	parallel.For(len(kernels), func(i int) { found[i] = Kernel(ctx, module, kernels[i], Deep).Beyond(static) })
	return Distinct(slices.Concat(found...))
}

// Beyond returns the findings of the faults whose cause no static warning names, and the wastes.
func (r *Result) Beyond(static []diag.Finding) (findings []diag.Finding) {
	for _, f := range r.Faults {
		if !slices.ContainsFunc(static, func(s diag.Finding) bool { return explains(s, f) }) {
			findings = append(findings, f.Finding)
		}
	}
	return append(findings, r.Wastes...)
}

// Distinct keeps the first finding of each code and place, since several kernels may call one function.
func Distinct(findings []diag.Finding) []diag.Finding {
	type identity struct {
		code diag.Code
		span syntax.Span
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(findings, func(f diag.Finding) bool {
		known := seen[identity{f.Code, f.Span}]
		seen[identity{f.Code, f.Span}] = true
		return known
	})
}

// explains reports whether a static finding lies on a party to a fault, or on another with the same cause.
func explains(static diag.Finding, f *machine.Fault) bool {
	if static.Severity > diag.Warning || static.Code.Group() == diag.Performance || isAboutPlace(static.Code) && !isAboutPlace(f.Code) {
		return false
	}
	places := []syntax.Span{static.Span}
	for _, note := range static.Notes {
		if static.Code == f.Code {
			places = append(places, note.Span)
		}
	}
	for _, in := range append([]*machine.Instruction{f.At, f.Other}, f.Alike...) {
		if in != nil && in.IsWritten() && slices.ContainsFunc(places, func(at syntax.Span) bool {
			statement := in.View.Statement.Span()
			return statement.Start <= at.Start && at.Start < statement.End
		}) {
			return true
		}
	}
	return false
}

// isAboutPlace tells the findings about where an access goes from those about when it happens.
func isAboutPlace(code diag.Code) bool {
	return slices.Contains([]diag.Code{diag.OutOfBounds, diag.MisalignedAccess, diag.WrongAddressSpace, diag.BadDescriptor, "underaligned-variable"}, code)
}
