package server

import (
	"fmt"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
)

const diagnosticSource = "ptx-lsp"

// findings returns the quick findings and the slow ones that are known so far.
func (doc *snapshot) findings(query lint.Query) (findings []diag.Finding, omitted int) {
	var assembled *lint.Deferred
	if last := doc.assembled.Load(); last != nil {
		assembled = last.findings
	}
	return doc.Findings(query, doc.deferred.Load(), assembled, doc.compiled.Load())
}

func (s *server) diagnosticsOf(doc *snapshot, query lint.Query) []protocol.Diagnostic {
	query.Limit = lint.MaxFindings - 1 // One place is for the remark.
	findings, omitted := doc.findings(query)
	diagnostics := s.toDiagnostics(doc, findings)
	if omitted > 0 {
		message := fmt.Sprintf("%d more findings are not shown", omitted)
		diagnostics = append(diagnostics, remark(doc, findings[len(findings)-1].Span.Start, message))
	}
	// Code that does not compile is common while editing, so this is no pop-up.
	if last := s.compilations.of(doc.document); last != nil && last.err != nil {
		diagnostics = append(diagnostics, remark(doc, 0, "not checked through the compiler: "+last.err.Error()))
	}
	return diagnostics
}

func (s *server) toDiagnostics(doc *snapshot, findings []diag.Finding) []protocol.Diagnostic {
	diagnostics := make([]protocol.Diagnostic, len(findings))
	notes := s.mapperOf(doc.File()) // Notes lie far from their findings, and a mapper is slow to go to and fro.
	for i, finding := range findings {
		diagnostic := protocol.Diagnostic{
			Range:    doc.rangeOf(finding.Span),
			Severity: protocol.DiagnosticSeverity(finding.Severity),
			Code:     protocol.String(finding.Code),
			Source:   protocol.NewOptional(diagnosticSource),
			Message:  protocol.String(finding.Message),
		}
		if finding.Faded && s.client.fadedDiagnostics {
			diagnostic.Tags = protocol.NewDiagnosticTags(protocol.DiagnosticTagUnnecessary)
		}
		for _, note := range finding.Notes {
			if !s.client.relatedInformation {
				break
			}
			location, mapper := doc.uri, notes
			if note.File != nil {
				location, mapper = uri.File(note.File.Path), s.mapperOf(note.File.Text)
			}
			diagnostic.RelatedInformation = append(diagnostic.RelatedInformation, protocol.DiagnosticRelatedInformation{
				Location: protocol.Location{URI: location, Range: mapper.rangeOf(note.Span)},
				Message:  note.Message,
			})
		}
		diagnostics[i] = diagnostic
	}
	return diagnostics
}

// remark is a diagnostic about the checking, and not about the code.
func remark(doc *snapshot, offset int, message string) protocol.Diagnostic {
	at := doc.position(offset)
	return protocol.Diagnostic{
		Range:    protocol.Range{Start: at, End: at},
		Severity: protocol.DiagnosticSeverityInformation,
		Source:   protocol.NewOptional(diagnosticSource),
		Message:  protocol.String(message),
	}
}
