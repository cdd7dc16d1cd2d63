// Package rerun keeps what the dry run found across the edits of a text, so that
// only the kernels which changed run again.
//
// It never chooses when to run. Of the decoded kernels, which are large, it keeps only the one used last.
package rerun

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/dryrun"
)

// A Memory is shared by all versions of a text. The zero value is empty, and it is safe for concurrent use.
type Memory struct {
	mu      sync.Mutex
	records map[key]*record
}

// A Version is one state of the text.
type Version struct {
	memory  *Memory
	kernels []*Kernel // in the order of the text
	last    atomic.Pointer[run]
}

type run struct {
	*dryrun.Result
	of     *Kernel
	budget dryrun.Budget
}

// spareRecords are kept beyond twice the kernels, for the edits that are undone.
const spareRecords = 64

// Read returns the version that has these modules.
func (m *Memory) Read(modules []*index.Index) *Version {
	v, current := &Version{memory: m}, map[key]bool{}
	for _, module := range modules {
		v.kernels = append(v.kernels, readModule(module)...)
	}
	for _, k := range v.kernels {
		current[k.key] = true
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.records == nil {
		m.records = map[key]*record{}
	} else if len(m.records) > 2*len(v.kernels)+spareRecords {
		maps.DeleteFunc(m.records, func(k key, _ *record) bool { return !current[k] })
	}
	return v
}

// Kernels returns them in the order of the text.
func (v *Version) Kernels() []*Kernel { return v.kernels }

// record returns nil unless the kernel has run as it is now.
func (v *Version) record(k *Kernel) *record {
	v.memory.mu.Lock()
	defer v.memory.mu.Unlock()
	r := v.memory.records[k.key]
	if r == nil || slices.ContainsFunc(r.callees, func(callee digest) bool { return !k.module.has(callee) }) {
		return nil
	}
	return r
}

// Due returns the kernels of which a run with the budget could tell more, the nearest to an offset first.
func (v *Version) Due(budget dryrun.Budget, near int) []*Kernel {
	due := slices.DeleteFunc(slices.Clone(v.kernels), func(k *Kernel) bool {
		r := v.record(k)
		return r != nil && (!r.Cut || r.budget >= budget)
	})
	distance := func(k *Kernel) int { return max(k.span.Start-near, near-k.span.End, 0) }
	slices.SortStableFunc(due, func(a, b *Kernel) int { return cmp.Compare(distance(a), distance(b)) })
	return due
}

// Run runs a kernel and remembers what it finds beyond the static findings, unless ctx ends first.
func (v *Version) Run(ctx context.Context, k *Kernel, budget dryrun.Budget, static []diag.Finding) {
	if result := v.result(ctx, k, budget); result != nil {
		r := newRecord(k, result, budget, static)
		v.memory.mu.Lock()
		defer v.memory.mu.Unlock()
		v.memory.records[k.key] = r
	}
}

func (v *Version) result(ctx context.Context, k *Kernel, budget dryrun.Budget) *dryrun.Result {
	if last := v.last.Load(); last != nil && last.of == k && last.budget == budget {
		return last.Result
	}
	result := dryrun.Kernel(ctx, k.module.view, k.Function, budget)
	if ctx.Err() != nil {
		return nil
	}
	v.last.Store(&run{result, k, budget})
	return result
}

// Findings returns those of the kernels that have run. One in a function that several call counts once.
func (v *Version) Findings() (findings []diag.Finding) {
	for _, k := range v.kernels {
		findings = append(findings, v.record(k).findingsIn(k.module)...)
	}
	return dryrun.Distinct(findings)
}

// KernelAt returns the kernel around an offset, or in another function a kernel that is known to call it, or nil.
func (v *Version) KernelAt(offset int) *Kernel {
	if i, found := slices.BinarySearchFunc(v.kernels, offset, func(k *Kernel, offset int) int { return compare(k.span, offset) }); found {
		return v.kernels[i]
	}
	for _, k := range v.kernels {
		if around, r := k.module.pieceAt(offset), v.record(k); r != nil && around.span.Contains(offset) && slices.Contains(r.callees, around.digest) {
			return k
		}
	}
	return nil
}

// Report returns how the run of a kernel went, or nil if it has not run.
func (v *Version) Report(k *Kernel) *dryrun.Report {
	r := v.record(k)
	if r == nil {
		return nil
	}
	report := r.Report
	if r.stop != (place{}) {
		report.Stop.At = k.module.spanOf(r.stop)
	}
	return &report
}

// Result returns the whole of the run that [Version.Report] tells of, or else of a quick one.
// It may have to run the kernel for that, and returns nil if ctx ends.
func (v *Version) Result(ctx context.Context, k *Kernel) *dryrun.Result {
	budget := dryrun.Quick
	if r := v.record(k); r != nil {
		budget = r.budget
	}
	return v.result(ctx, k, budget)
}

// DeepResult is [Version.Result] with the deep budget, if that could tell more.
func (v *Version) DeepResult(ctx context.Context, k *Kernel) *dryrun.Result {
	if result := v.Result(ctx, k); result == nil || !result.Cut {
		return result
	}
	return v.result(ctx, k, dryrun.Deep)
}
