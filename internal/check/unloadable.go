package check

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// unloadableTarget is the code of [Unloadable].
const unloadableTarget diag.Code = "unloadable-target"

// Unloadable blames the .target of a module that one of the GPUs cannot load.
// Of the modules of one binary the driver picks one that suits, so one is enough for each GPU.
func Unloadable(modules []*index.Index, gpus []isa.Target) (findings diag.List) {
	var refusing []string
	for _, gpu := range gpus {
		loads := func(ix *index.Index) bool { return readModule(ix, Options{}).Platform.Target.RunsOn(gpu) }
		if !slices.ContainsFunc(modules, loads) && !slices.Contains(refusing, gpu.String()) {
			refusing = append(refusing, gpu.String())
		}
	}
	if refusing == nil {
		return nil
	}
	for _, ix := range modules {
		c := &checker{module: readModule(ix, Options{})}
		target := c.Platform.Target
		f := findings.Add(diag.Error, unloadableTarget, c.writtenTarget().Span(), "code for %s cannot be loaded on %s", target, isa.OneOf(refusing))
		switch lowest, found := LowestFor(ix, ix.File().Span()); {
		case !found:
		case !slices.ContainsFunc(gpus, func(gpu isa.Target) bool { return !lowest.Target.RunsOn(gpu) }):
			f.Append("; the module needs no more than %s", lowest.Target)
		default:
			f.Note(lowest.ForTarget.At, "%s needs %s", lowest.ForTarget.What, isa.OneOf(lowest.ForTarget.gate.TargetNames()))
		}
	}
	return findings
}
