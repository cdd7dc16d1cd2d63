package insight

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

func rowsOf(t *testing.T, table string) (rows [][]string) {
	for _, line := range strings.Split(strings.TrimSpace(testenv.Read(t, "../../testdata/insight/"+table)), "\n")[1:] {
		rows = append(rows, strings.Split(line, "\t"))
	}
	return rows
}

func TestFragmentsAgreeWithTheTable(t *testing.T) {
	for _, row := range rowsOf(t, "fragments.tsv") {
		fragments, err := Fragments(row[0], row[1])
		if err != nil {
			t.Fatal(err)
		}
		var thread, element int
		if _, err := fmt.Sscan(row[2]+" "+row[3], &thread, &element); err != nil {
			t.Fatal(err)
		}
		if p := fragments[0].At(thread, element); fmt.Sprint(p.Row, p.Column) != row[4]+" "+row[5] {
			t.Errorf("%v: got %+v", row, p)
		}
	}
}

func TestDescriptorsAgreeWithTheTable(t *testing.T) {
	for _, row := range rowsOf(t, "descriptors.tsv") {
		var v uint64
		if _, err := fmt.Sscan(row[2], &v); err != nil {
			t.Fatal(err)
		}
		var d Description
		switch row[0] {
		case "wgmma":
			d = DescribeWgmma(v)
		case "tcgen05-smem":
			d = DescribeTcgen05(v)
		default:
			d = DescribeInstruction(uint32(v), strings.TrimPrefix(row[1], "--kind "))
		}
		var got, want map[string]any
		encoded, _ := json.Marshal(d)
		if json.Unmarshal(encoded, &got) != nil || json.Unmarshal([]byte(row[3]), &want) != nil || d.Warnings != nil {
			t.Errorf("%v: got %s", row, encoded)
		}
		for key := range want {
			if got[key] != want[key] {
				t.Errorf("%v: %s is %v", row, key, got[key])
			}
		}
	}
}

func TestEveryCellOfAGridIsFilled(t *testing.T) {
	for _, opcode := range []string{
		"mma.sync.aligned.m8n8k4.col.row.f32.f16.f16.f16",
		"mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc",
		"mma.sp::ordered_metadata.sync.aligned.m16n8k128.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0",
		"wgmma.mma_async.sp.sync.aligned.m64n24k32.f16.f16.f16",
		"wmma.mma.sync.aligned.row.row.m8n32k16.f16.f32",
		"stmatrix.sync.aligned.m16n8.x2.trans.b8",
		"tcgen05.ld.sync.aligned.16x32bx2.x4.pack::16b.b32",
	} {
		fragments, err := Fragments(opcode, "")
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range fragments {
			for _, g := range FragmentGrids(&f) {
				for i, cell := range g.Cells {
					if cell.Label == "" {
						t.Fatalf("%s: cell %d of %s is empty", opcode, i, g.Title)
					}
				}
			}
		}
	}
}

func TestTextStaysTextInSVG(t *testing.T) {
	const text = `<script>&"`
	var picture struct {
		Texts  []string `xml:"text"`
		Detail string   `xml:"g>title"`
		Label  string   `xml:"g>text"`
	}
	svg := SVG([]Grid{{Title: text, Rows: []string{text}, Columns: []string{text}, Cells: []Cell{{Label: text, Detail: text}}}})
	if err := xml.Unmarshal([]byte(svg), &picture); err != nil || strings.Join(picture.Texts, "")+picture.Detail+picture.Label != strings.Repeat(text, 5) {
		t.Errorf("%v: %s", err, svg)
	}
}
