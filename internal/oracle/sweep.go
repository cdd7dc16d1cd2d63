package main

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// sweep takes one spelling of each form, and tries every kind of operand in every place,
// and every modifier twice. Random changes find the same things, only later.
func (g generator) sweep() []*probe {
	kinds := slices.Compact(slices.Sorted(slices.Values(slices.Concat(atoms, compounds))))
	var probes []*probe
	for _, form := range g.op.Forms {
		d, match := g.draft(form)
		if match == nil {
			continue
		}
		platform := g.legalPlatform(match)
		for _, word := range d.words[1:] {
			probes = append(probes, g.probe(draft{append(slices.Clone(d.words), word), d.operands}, platform))
		}
		for i := range d.operands {
			for _, kind := range kinds {
				changed := draft{d.words, slices.Clone(d.operands)}
				changed.operands[i] = kind
				probes = append(probes, g.probe(changed, platform))
			}
		}
	}
	return probes
}

func (g generator) probe(d draft, platform isa.Platform) *probe {
	statement := strings.TrimSpace(strings.Join(d.words, ".")+" "+strings.Join(d.operands, ", ")) + ";"
	return &probe{family: g.op.Family, platform: platform, statement: statement}
}
