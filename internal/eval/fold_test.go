package eval

import "github.com/ptx-lsp/ptx-lsp/internal/isa"

// fold computes an instruction for one thread. The sources and results are laid out like the rows of a Func,
// and each result is cut to its type. It reports false where Compile does, or if the number of sources is wrong.
func fold(m *isa.Match, layout []*isa.Operand, shapes []Shape, sources ...uint64) (results []uint64, ok bool) {
	f, ok := Compile(m, layout, shapes)
	if !ok {
		return nil, false
	}
	written, read := statement{m, layout, shapes}.widths()
	if len(sources) != len(read) {
		return nil, false
	}
	rows := borrow(len(written) + len(read))
	defer scratch.Put(rows)
	out, in := (*rows)[:len(written)], (*rows)[len(written):][:len(read)]
	for i, row := range in {
		row[0] = sources[i]
	}
	f(out, in)
	for i, row := range out {
		results = append(results, row[0]&ones(written[i]))
	}
	return results, true
}

// widths returns how many bits count in each row of a Func.
func (s statement) widths() (written, read []uint) {
	add := func(o *isa.Operand, count int) {
		list, width := &read, uint(o.Type.Bits())
		if o.Access == isa.Write {
			list = &written
		}
		if o.Kind == isa.Immediate {
			width = 64
		}
		for range uint(max(count, 1)) * ((width + 63) / 64) {
			*list = append(*list, min(width, 64))
		}
	}
	for i, o := range s.layout {
		count := s.shape(i).Count
		if o.Kind == isa.Pair {
			for _, half := range o.Parts[:max(count, 1)] {
				add(half, 1)
			}
			continue
		}
		for o.Count != count && o.Or != nil {
			o = o.Or
		}
		add(o, count)
	}
	if s.Effects.Has(isa.CarryIn) {
		read = append(read, 1)
	}
	if s.Effects.Has(isa.CarryOut) {
		written = append(written, 1)
	}
	return written, read
}
