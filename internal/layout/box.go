package layout

import "iter"

// A Point is a position in a tensor, which may lie outside it.
type Point [MaxRank]int64

// RowBytes returns what one row of the box takes in shared memory. The rows lie
// end to end there, before the swizzle.
func (m *TensorMap) RowBytes() int { return int(m.Box[0]) * m.Type.SharedBits() / 8 }

// BoxRows returns how many rows a tiled or im2col copy moves.
func (m *TensorMap) BoxRows() int {
	if m.Im2col {
		return int(m.Box[1])
	}
	rows := 1
	for i := 1; i < m.Rank; i++ {
		rows *= int((m.Box[i] + m.Steps[i] - 1) / m.Steps[i])
	}
	return rows
}

// Tile yields the first element of each row of the box that begins at corner.
func (m *TensorMap) Tile(corner Point) iter.Seq[Point] {
	return func(yield func(Point) bool) {
		p := corner
		for range m.BoxRows() {
			if !yield(p) {
				return
			}
			for i := 1; i < m.Rank; i++ {
				if p[i] += int64(m.Steps[i]); p[i] < corner[i]+int64(m.Box[i]) {
					break
				}
				p[i] = corner[i]
			}
		}
	}
}

// Pixels is Tile for an im2col copy. The filter walks from base through the
// bounding box and on into the next image; offsets name a pixel within the filter.
func (m *TensorMap) Pixels(base, offsets Point) iter.Seq[Point] {
	return func(yield func(Point) bool) {
		filter, batch := base, m.Rank-1
		for range m.BoxRows() {
			p := filter
			for i := 1; i < batch; i++ {
				p[i] += offsets[i-1]
			}
			if !yield(p) {
				return
			}
			i := 1
			for ; i < batch; i++ {
				if filter[i] += int64(m.Steps[i]); filter[i] < int64(m.Dims[i])+int64(m.Upper[i-1]) {
					break
				}
				filter[i] = int64(m.Lower[i-1])
			}
			if i == batch {
				filter[batch]++
			}
		}
	}
}

// Clip returns which elements of the row that begins at p lie inside the
// tensor, and the address of the first of them.
func (m *TensorMap) Clip(p Point) (from, to int, address uint64) {
	first, end := max(p[0], 0), min(p[0]+int64(m.Box[0]), int64(m.Dims[0]))
	if first >= end {
		return 0, 0, 0
	}
	address = m.Address + uint64(first)*uint64(m.Type.Bits())/8
	for i := 1; i < m.Rank; i++ {
		if p[i] < 0 || p[i] >= int64(m.Dims[i]) {
			return 0, 0, 0
		}
		address += uint64(p[i]) * m.Strides[i-1]
	}
	return int(first - p[0]), int(end - p[0]), address
}
