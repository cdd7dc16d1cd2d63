package report

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/baseline"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

type object = map[string]any

// SARIF 2.1.0 reads braces as placeholders (section 3.11.5), and brackets before a parenthesis
// as a link (3.11.6). In the text of a link, every bracket is escaped.
var (
	sarifMessage  = strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`)
	sarifLinkText = strings.NewReplacer("{", "{{", "}", "}}", `\`, `\\`, "[", `\[`, "]", `\]`)
)

func writeSARIF(out io.Writer, files []File, toolVersion string) error {
	results, rules := []object{}, []object{}
	ruleIndex := map[diag.Code]int{}
	for _, file := range files {
		seen := map[baseline.Key]int{}
		for _, f := range file.findings {
			seen[f.key]++
			if _, listed := ruleIndex[f.code]; !listed {
				ruleIndex[f.code] = len(rules)
				rules = append(rules, sarifRule(f.code))
			}
			related, message := []object{}, sarifMessage.Replace(f.message)
			for i, note := range f.notes {
				related = append(related, object{"id": i + 1, "physicalLocation": sarifLocation(note), "message": object{"text": sarifMessage.Replace(note.message)}})
				message += fmt.Sprintf("\n[%s](%d)", sarifLinkText.Replace(note.message), i+1) // GitHub shows only what is linked.
			}
			results = append(results, object{
				"ruleId":              f.code,
				"ruleIndex":           ruleIndex[f.code],
				"level":               sarifLevel(f.severity),
				"message":             object{"text": message},
				"partialFingerprints": object{"codeAndLineText/v1": fmt.Sprintf("%.16x:%d", sha256.Sum256([]byte(f.key)), seen[f.key])},
				"locations":           []object{{"physicalLocation": sarifLocation(f.remark)}},
				"relatedLocations":    related,
			})
		}
	}
	return newEncoder(out).Encode(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":       object{"driver": object{"name": "ptx-lsp", "version": toolVersion, "rules": rules}},
			"columnKind": "unicodeCodePoints",
			"results":    results,
		}},
	})
}

func sarifRule(code diag.Code) object {
	entry, _ := diag.Explain(code)
	prose, _, _ := strings.Cut(entry.Markdown, "\nWrong:")
	return object{
		"id":               code,
		"shortDescription": object{"text": entry.Summary},
		"fullDescription":  object{"text": phrase.Clip(strings.TrimSpace(prose), 1000, "...")}, // GitHub takes 1024 characters.
		"help":             object{"text": entry.Markdown, "markdown": entry.Markdown},
	}
}

func sarifLocation(r remark) object {
	return object{
		"artifactLocation": object{"uri": artifactURI(r.path)},
		"region":           object{"startLine": r.start.line, "startColumn": r.start.column, "endLine": r.end.line, "endColumn": r.end.column},
	}
}

func sarifLevel(severity diag.Severity) string {
	if severity == diag.Error || severity == diag.Warning {
		return severity.String()
	}
	return "note"
}

// artifactURI keeps a relative path relative, so that code scanning can match
// it with a file of the repository.
func artifactURI(path string) string {
	if filepath.IsAbs(path) {
		return uri.File(path).String()
	}
	return (&url.URL{Path: filepath.ToSlash(filepath.Clean(path))}).String()
}
