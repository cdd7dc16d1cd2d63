// Package limits finds where a module passes a limit of the hardware that ptxas
// enforces only when it makes machine code, or the driver only at a launch.
// It looks at whole kernels with their callees, and never follows values or control flow.
package limits

import (
	"context"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// CataloguePage is the page of [diag.Catalogue] that holds this package's codes.
const CataloguePage = "limits.md"

type checker struct {
	*sem.Module
	inventory
	uses     map[sem.Function]*uses
	findings diag.List
	blamed   map[syntax.Span]bool
}

// Findings returns the warnings about m.
func Findings(ctx context.Context, m *sem.Module) ([]diag.Finding, error) {
	if m.FromTheFuture {
		return nil, ctx.Err()
	}
	c := &checker{Module: m, inventory: inventoryOf(m), uses: map[sem.Function]*uses{}, blamed: map[syntax.Span]bool{}}
	c.constantMemory()
	for f := range m.Functions() {
		if ctx.Err() != nil {
			break
		}
		if f.Broken() || f.Body().Damaged() {
			continue
		}
		c.localMemory(f)
		if f.IsKernel() {
			c.sharedMemory(f)
			c.textures(f)
			c.registers(f, c.launchBounds(f))
		}
	}
	return c.findings, ctx.Err()
}

// warnf speaks once of a place, however many kernels reach it.
func (c *checker) warnf(code diag.Code, at syntax.Span, format string, args ...any) *diag.Finding {
	if c.blamed[at] {
		return nil
	}
	c.blamed[at] = true
	return c.findings.Add(diag.Warning, code, at, format, args...)
}
