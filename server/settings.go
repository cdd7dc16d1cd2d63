package server

import (
	"errors"
	"reflect"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
)

// settings are the user's own, sent by the editor. Those of a project are in
// its ptx-lsp.toml, which must never be able to name a program to run.
type settings struct {
	InlayHints struct {
		FloatValues     bool `json:"floatValues"`
		DemangledNames  bool `json:"demangledNames"`
		SourcePositions bool `json:"sourcePositions"`
		AsmOperands     bool `json:"asmOperands"`
	} `json:"inlayHints"`
	// SourceMap maps a path prefix on another machine to one on this machine.
	SourceMap map[string]string `json:"sourceMap"`
	CodeLens  bool              `json:"codeLens"`
	DryRun    bool              `json:"dryRun"`
	Ptxas     struct {
		Enabled        bool    `json:"enabled"`
		Path           string  `json:"path"`
		TimeoutSeconds float64 `json:"timeoutSeconds"`
	} `json:"ptxas"`
	Compile struct {
		Enabled        bool     `json:"enabled"`
		Nvcc           string   `json:"nvcc"`
		Flags          []string `json:"flags"`
		TimeoutSeconds float64  `json:"timeoutSeconds"`
	} `json:"compile"`
}

func defaultSettings() settings {
	s := settings{CodeLens: true, DryRun: true}
	hints := &s.InlayHints
	hints.FloatValues, hints.DemangledNames, hints.SourcePositions, hints.AsmOperands = true, true, true, true
	s.Ptxas.TimeoutSeconds, s.Compile.TimeoutSeconds = 60, toolchain.CompileTimeout.Seconds()
	return s
}

// compiles reports whether the user lets the toolkit run on a text.
func (s *settings) compiles(language lint.Language) bool {
	return language == lint.CPP && s.Compile.Enabled || language == lint.PTX && (s.Compile.Enabled || s.Ptxas.Enabled)
}

func (s *settings) ptxasOptions() toolchain.Options {
	return toolchain.Options{Ptxas: s.Ptxas.Path, Nvcc: s.Compile.Nvcc, Timeout: seconds(s.Ptxas.TimeoutSeconds), TimeoutName: "ptxas.timeoutSeconds"}
}

// settings returns the present settings, which must not be changed.
func (s *server) settings() *settings { return s.currentSettings.Load() }

func (s *server) didChangeConfiguration(params *protocol.DidChangeConfigurationParams) error {
	// Clients that expect to be asked for their settings send null.
	if params.Settings.Kind() != '{' {
		return nil
	}
	before := s.settings()
	s.applySettings(params.Settings)
	if !reflect.DeepEqual(s.settings().Compile, before.Compile) || s.settings().DryRun != before.DryRun {
		s.warned.Clear()
		for _, d := range s.documents.all() {
			s.compileIfSource(d)
		}
	}
	if s.settings().Ptxas != before.Ptxas {
		s.warned.Clear()
		for _, d := range s.documents.all() {
			s.assemble(d)
		}
	}
	if s.settings().DryRun != before.DryRun {
		for _, d := range s.documents.all() {
			d.update(d.latest.Load())
		}
	}
	if s.client.refreshesInlays {
		s.ask(protocol.MethodWorkspaceInlayHintRefresh, nil)
	}
	s.refreshLenses()
	return nil
}

func (s *server) refreshLenses() {
	if s.client.refreshesLenses {
		s.ask(protocol.MethodWorkspaceCodeLensRefresh, nil)
	}
}

// applySettings lays the latest change over the initialization options, and
// those over the defaults. So an empty change, which some clients send as they
// start, loses nothing.
func (s *server) applySettings(change protocol.LSPAny) {
	next := defaultSettings()
	for _, layer := range []protocol.LSPAny{s.initialOptions, change} {
		if err := next.overlay(layer); err != nil {
			s.warnUser("The PTX settings were not applied: %v", err)
		}
	}
	s.currentSettings.Store(&next)
}

// overlay takes the settings that layer has, bare or under the key "ptx". With
// an error it takes none.
func (s *settings) overlay(layer protocol.LSPAny) error {
	if layer.Kind() != '{' {
		return nil
	}
	var section struct {
		PTX protocol.LSPAny `json:"ptx"`
	}
	if protocol.Unmarshal(layer, &section) == nil && section.PTX.Kind() == '{' {
		layer = section.PTX
	}
	next := *s
	next.Compile.Flags = slices.Clone(s.Compile.Flags) // Decoding reuses the array.
	next.SourceMap = nil                               // A map is replaced whole; decoding would add to it.
	if err := protocol.Unmarshal(layer, &next); err != nil {
		return err
	}
	if next.Ptxas.TimeoutSeconds <= 0 {
		return errors.New("ptxas.timeoutSeconds must be more than 0")
	}
	if next.Compile.TimeoutSeconds <= 0 {
		return errors.New("compile.timeoutSeconds must be more than 0")
	}
	if next.SourceMap == nil {
		next.SourceMap = s.SourceMap
	}
	*s = next
	return nil
}
