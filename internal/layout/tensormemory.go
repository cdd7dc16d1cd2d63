package layout

// The size of a block's tensor memory, whose cells have 32 bits.
const (
	TensorLanes   = 128
	TensorColumns = 512
)

// PanelRows is the height of a Panel.
const PanelRows = 16

// A Panel is 16 rows of the accumulator of tcgen05.mma, in 16 lanes of one
// block's tensor memory. If A or its metadata lies in tensor memory, those rows
// of it are in the same lanes.
type Panel struct {
	Lane            int // from the lane of the address
	Row             int // within the block's share of M
	Part            int // fewer than 128 rows may be folded: each part of N takes other lanes
	Column, Columns int // of the product; in tensor memory they begin at the address
}

// Panels returns the pieces of the accumulator that one block of the group holds.
func (d *InstructionDescriptor) Panels(group int, ws bool) []Panel {
	rows, parts, pitch := d.M/group, 1, PanelRows
	if d.HalfLanes(group, ws) {
		pitch = 2 * PanelRows
	} else {
		parts = TensorLanes / rows
	}
	panels := make([]Panel, 0, TensorLanes/pitch)
	for part := range parts {
		for row := 0; row < rows; row += PanelRows {
			panels = append(panels, Panel{len(panels) * pitch, row, part, part * d.N / parts, d.N / parts})
		}
	}
	return panels
}

// HalfLanes reports whether the accumulator takes only 16 of each warp's 32
// lanes, so that its address may name lane 16 as well as lane 0.
func (d *InstructionDescriptor) HalfLanes(group int, ws bool) bool {
	return d.M/group == 64 && !ws && (group == 1 || d.Sparse)
}

// A Cell is a place in tensor memory, from some address.
type Cell struct{ Lane, Column, Bit int }

// Pattern returns where the metadata has the i-th pattern of one of the panel's rows.
func (p Panel) Pattern(d *InstructionDescriptor, row, i int) Cell {
	if d.Bits >= 16 {
		return Cell{p.Lane + row%8 + i/4*8, d.Selector, row/8*16 + i%4*4}
	}
	return Cell{p.Lane + row, i / 8, i % 8 * 4}
}

// Scale returns where the panel finds a byte of the scale factors of the i-th
// row of A, or of its i-th column of B. Each warp's lanes have a copy of them all.
func (p Panel) Scale(i, scaleByte int) Cell { return Cell{p.Lane&^31 + i%32, i / 32, 8 * scaleByte} }

// A CopyShape is what one tcgen05.cp moves.
type CopyShape struct {
	Rows, Bytes int
	// RowOf returns the row that a lane receives, or -1.
	RowOf func(lane int) int
}

// CopyShapes holds the shapes of tcgen05.cp by their multicast, or else by their name.
var CopyShapes = map[string]CopyShape{
	"128x256b":      {128, 32, func(lane int) int { return lane }},
	"128x128b":      {128, 16, func(lane int) int { return lane }},
	"warpx2::02_13": {64, 16, func(lane int) int { return lane % 64 }},
	"warpx2::01_23": {64, 16, func(lane int) int { return lane/64*32 + lane%32 }},
	"warpx4":        {32, 16, func(lane int) int { return lane % 32 }},
	"4x256b": {4, 32, func(lane int) int {
		if lane%32 != 0 {
			return -1
		}
		return lane / 32
	}},
}
