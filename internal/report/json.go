package report

import (
	"encoding/json"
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

func writeJSON(out io.Writer, files []File) error {
	all := []jsonFinding{}
	for _, file := range files {
		for _, f := range file.findings {
			all = append(all, jsonFinding{
				File: file.path,
				Line: f.start.line, Column: f.start.column,
				EndLine: f.end.line, EndColumn: f.end.column,
				Severity: f.severity.String(), Code: string(f.code), Message: f.message,
			})
		}
	}
	return encode(out, all)
}

func encode(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false) // %r<4> is common, and should stay readable.
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
