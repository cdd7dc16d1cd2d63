package report

import (
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

type object = map[string]any

// sarifMessage escapes what SARIF 2.1.0 reads as a link (section 3.11.6), which
// the brackets of an address followed by a parenthesis could be.
var sarifMessage = strings.NewReplacer("](", `\](`)

func writeSARIF(out io.Writer, files []File, toolVersion string) error {
	results, rules := []object{}, []object{}
	ruleIndex := map[diag.Code]int{}
	for _, file := range files {
		for _, f := range file.findings {
			if _, listed := ruleIndex[f.code]; !listed {
				ruleIndex[f.code] = len(rules)
				rules = append(rules, sarifRule(f.code))
			}
			related := []object{}
			for i, note := range f.notes {
				related = append(related, object{"id": i, "physicalLocation": sarifLocation(note), "message": sarifText(note)})
			}
			results = append(results, object{
				"ruleId":           f.code,
				"ruleIndex":        ruleIndex[f.code],
				"level":            sarifLevel(f.severity),
				"message":          sarifText(f.remark),
				"locations":        []object{{"physicalLocation": sarifLocation(f.remark)}},
				"relatedLocations": related,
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
	return object{
		"id":               code,
		"shortDescription": object{"text": entry.Summary},
		"help":             object{"text": entry.Markdown, "markdown": entry.Markdown},
	}
}

func sarifText(r remark) object { return object{"text": sarifMessage.Replace(r.message)} }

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
