package lint

import "testing"

func TestFindingsNameTheirSource(t *testing.T) {
	source := ptxSource(kernelWith("bra first;\n.loc 1 42 7\nbra second;") + `.file 1 "/src/attention.py"`)
	findings, _ := source.Findings(Query{})
	if len(findings) != 2 || len(findings[0].Notes) != 0 || len(findings[1].Notes) != 1 {
		t.Fatalf("got %v, want a note on the second finding alone", findings)
	}
	if note := findings[1].Notes[0]; note.Message != "compiled from attention.py:42:7" || source.file.Slice(note.Span) != ".loc 1 42 7" {
		t.Errorf("the note is %v", note)
	}
}
