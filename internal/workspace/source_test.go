package workspace

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lineinfo"
	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

func TestSourceLine(t *testing.T) {
	dir := lsptest.WriteFiles(t, map[string]string{"a.cu": "one\r\ntwo\r\n", "kit/a.cu": "kit", "binary.cu": "\x7fELF\x00\x00"})
	sources := Sources{Folder: dir, Map: map[string]string{"/build/": dir, "/build/cuda": "kit", `C:\work`: dir}}
	for _, test := range []struct {
		file       string
		line       int
		text, fail string
	}{
		{file: "a.cu", line: 2, text: "two"},
		{file: "kit/../a.cu", line: 1, text: "one"},
		{file: filepath.Join(dir, "a.cu"), line: 1, text: "one"},
		{file: "/build/a.cu", line: 1, text: "one"},
		{file: "/build/cuda/bin/../a.cu", line: 1, text: "kit"},
		{file: `C:\work\kit\a.cu`, line: 1, text: "kit"},
		{file: "/buildkit/a.cu", line: 1, fail: "was not found; the setting sourceMap"},
		{file: "/build/gone.cu", line: 1, fail: "where the setting sourceMap puts it"},
		{file: "kit", line: 1, fail: "was not found"},
		{file: "a.cu", line: 3, fail: "ends before line 3"},
		{file: "binary.cu", line: 1, fail: "cannot read"},
	} {
		text, err := sources.Line(lineinfo.Position{File: test.file, Line: test.line})
		if text != test.text || (err == nil) != (test.fail == "") || err != nil && !strings.Contains(err.Error(), test.fail) {
			t.Errorf("%s:%d gives %q, %v", test.file, test.line, text, err)
		}
	}
	if _, err := (Sources{}).Find("a.cu"); err == nil || !strings.Contains(err.Error(), "not saved") {
		t.Errorf("without a folder: %v", err)
	}
}
