package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
)

type jsonFinding struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	Severity  string `json:"severity"`
	Code      string `json:"code"`
	Message   string `json:"message"`
}

// writeJSON writes a finding a line, and never holds the whole array in memory.
func writeJSON(out io.Writer, files []File) error {
	var line bytes.Buffer
	encoder := newEncoder(&line)
	before, end := "[\n", "[]\n"
	for _, file := range files {
		for _, f := range file.findings {
			line.Reset()
			if err := encoder.Encode(jsonFinding{
				File: file.path,
				Line: f.start.line, Column: f.start.column,
				EndLine: f.end.line, EndColumn: f.end.column,
				Severity: f.severity.String(), Code: string(f.code), Message: f.message,
			}); err != nil {
				return err
			}
			fmt.Fprintf(out, "%s%s", before, bytes.TrimSpace(line.Bytes()))
			before, end = ",\n", "\n]\n"
		}
	}
	_, err := io.WriteString(out, end)
	return err
}

func newEncoder(out io.Writer) *json.Encoder {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false) // %r<4> is common, and should stay readable.
	return encoder
}
