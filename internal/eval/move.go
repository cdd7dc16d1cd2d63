package eval

import "strconv"

// move defines mov, which copies, packs or unpacks.
func (s statement) move() Func {
	total := uint(s.Types[0].Bits())
	rows := func(operand int) uint { return max(uint(s.shape(operand).Count), (total+63)/64) }
	to, from := rows(0), rows(1)
	if max(to, from) > 4 {
		return nil
	}
	// Even mov.v2.b32 {x, y}, a splits a scalar into its halves.
	written, read := total/to, total/from
	if s.Vector > 1 && to == from {
		written, read = total, total
	}
	return func(out, in []*Row) {
		for i := range out[0] {
			var words [4]uint64
			for j, row := range in {
				at := uint(j) * read
				words[at/64] |= row[i] & ones(read) << (at % 64)
			}
			for j, row := range out {
				at := uint(j) * written
				row[i] = words[at/64] >> (at % 64) & ones(written)
			}
		}
	}
}

// decompress defines spdecompress. An index past its group drops the element.
func (s statement) decompress() Func {
	number := func(text string) uint { n, _ := strconv.Atoi(text); return uint(n) }
	ratio := s.Word("R")[len("sp::"):]
	kept, group, groups := number(ratio[:1]), number(ratio[2:]), number(s.Word("N")[1:])
	width, indexWidth, indexRows := uint(s.Types[0].Bits()), number(s.Word("I")[1:]), s.layout[1].Count
	return func(out, in []*Row) {
		for i := range out[0] {
			element := func(rows []*Row, n, width uint) uint64 { return rows[n*width/32][i] >> (n * width % 32) & ones(width) }
			var dense [128]uint64
			for n := range kept * groups {
				if index := uint(element(in, n, indexWidth)); index < group {
					at := (n/kept*group + index) * width
					dense[at/32] = pick(ones(width)<<(at%32), element(in[indexRows:], n, width)<<(at%32), dense[at/32])
				}
			}
			for j, row := range out {
				row[i] = dense[j]
			}
		}
	}
}
