package cost

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

// Draw shows the lanes of the costliest request against banks or sectors, in lines of fixed width.
// A narrow drawing has only the half of the banks with the worst conflict.
func (a *Access) Draw(narrow bool) string {
	if _, _, worst := a.worst.wavefronts(); a.Space == isa.Shared && narrow {
		first := worst.bank &^ (banks/2 - 1)
		return a.worst.drawBanks(first, first+banks/2)
	} else if a.Space == isa.Shared {
		return a.worst.drawBanks(0, banks)
	}
	return a.worst.drawSectors()
}

const rowsDrawn = 8

// drawBanks has a column for each bank and a row for each wavefront. A cell
// shows the lowest lane that takes a word there.
func (r *request) drawBanks(from, to int) string {
	var rows [][banks]string
	for phase := range r.phases {
		var taken [banks]int
		first := len(rows)
		for _, word := range r.pieces(nil, phase, wordBytes) {
			row := first + taken[word%banks]
			if taken[word%banks]++; row == len(rows) {
				rows = append(rows, [banks]string(slices.Repeat([]string{"."}, banks)))
			}
			rows[row][word%banks] = fmt.Sprint(r.lanesOn(phase, wordBytes, func(w uint64) bool { return w == word }).First())
		}
	}
	lines := []string{"bank "}
	for bank := from; bank < to; bank++ {
		lines[0] += fmt.Sprintf("%3d", bank)
	}
	if to-from < banks {
		lines[0] += fmt.Sprint("  of ", banks)
	}
	for _, row := range rows {
		line := "lane "
		for _, cell := range row[from:to] {
			line += fmt.Sprintf("%3s", cell)
		}
		lines = append(lines, line)
	}
	return clipped(lines, "wavefronts")
}

// drawSectors has a row for each line of the cache that is touched. A sector that
// is fetched shows which of its words are used.
func (r *request) drawSectors() string {
	words, sectors := r.pieces(nil, r.lanes, wordBytes), r.pieces(nil, r.lanes, sectorBytes)
	touched := r.pieces(nil, r.lanes, lineBytes)
	lines := []string{fmt.Sprintf("%10s  %-40s  lanes", "offset", "sectors, with # for 4 bytes in use")}
	for _, line := range touched {
		var cells strings.Builder
		for sector := line * lineBytes / sectorBytes; sector < (line+1)*lineBytes/sectorBytes; sector++ {
			cell := []byte("[........]")
			for i := range uint64(sectorBytes / wordBytes) {
				if slices.Contains(words, sector*sectorBytes/wordBytes+i) {
					cell[1+i] = '#'
				}
			}
			if !slices.Contains(sectors, sector) {
				cell = []byte("          ")
			}
			cells.Write(cell)
		}
		lanes := r.lanesOn(r.lanes, lineBytes, func(l uint64) bool { return l == line })
		lines = append(lines, fmt.Sprintf("%+10d  %s  %s", (line-touched[0])*lineBytes, &cells, listLanes(lanes)))
	}
	return clipped(lines, "lines")
}

// clipped joins a heading and the first rows.
func clipped(lines []string, rows string) string {
	if more := len(lines) - 1 - rowsDrawn; more > 1 {
		lines = append(lines[:1+rowsDrawn], fmt.Sprintf("... and %d more %s", more, rows))
	}
	return strings.Join(lines, "\n") + "\n"
}

// listLanes gives "3", "0 to 31", "0, 4" or "0, 4, 8...".
func listLanes(lanes machine.Lanes) string {
	first, count := lanes.First(), lanes.Count()
	if count > 2 && lanes>>first == machine.AllLanes>>(machine.WarpSize-count) {
		return fmt.Sprintf("%d to %d", first, first+count-1)
	}
	var names []string
	for lane := range lanes.All() {
		if len(names) == 3 && count > 4 {
			return strings.Join(names, ", ") + "..."
		}
		names = append(names, fmt.Sprint(lane))
	}
	return strings.Join(names, ", ")
}
