package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
)

type jsonFinding struct {
	jsonPlace
	Severity string     `json:"severity"`
	Code     string     `json:"code"`
	Message  string     `json:"message"`
	Notes    []jsonNote `json:"notes,omitempty"`
}

type jsonNote struct {
	jsonPlace
	Message string `json:"message"`
}

type jsonPlace struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
}

func (r remark) jsonPlace() jsonPlace {
	return jsonPlace{r.path, r.start.line, r.start.column, r.end.line, r.end.column}
}

// writeJSON writes a finding a line, and never holds the whole array in memory.
func writeJSON(out io.Writer, files []File) error {
	var line bytes.Buffer
	encoder := newEncoder(&line)
	before, end := "[\n", "[]\n"
	for _, file := range files {
		for _, f := range file.findings {
			encoded := jsonFinding{f.jsonPlace(), f.severity.String(), string(f.code), f.message, nil}
			for _, note := range f.notes {
				encoded.Notes = append(encoded.Notes, jsonNote{note.jsonPlace(), note.message})
			}
			line.Reset()
			if err := encoder.Encode(encoded); err != nil {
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
