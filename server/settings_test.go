package server

import (
	"maps"
	"testing"
)

func TestSettingsOverlay(t *testing.T) {
	s := defaultSettings()
	for _, layer := range []string{
		`{"codeLens": false, "sourceMap": {"/old": "/gone"}}`,
		`{"ptx": {"inlayHints": {"floatValues": false}, "sourceMap": {"/build": "/src"}, "server": {"path": ""}}}`,
		`{"ptxas": {"enabled": true}}`,
		`{}`, `null`, `[]`,
	} {
		if err := s.overlay([]byte(layer)); err != nil {
			t.Fatalf("%s: %v", layer, err)
		}
	}
	if s.CodeLens || s.InlayHints.FloatValues || !s.InlayHints.DemangledNames || !s.Ptxas.Enabled || s.Ptxas.TimeoutSeconds != 60 {
		t.Errorf("got %+v", s)
	}
	if !maps.Equal(s.SourceMap, map[string]string{"/build": "/src"}) {
		t.Errorf("the source map is %v", s.SourceMap)
	}
}

func TestBadSettingsChangeNothing(t *testing.T) {
	for _, layer := range []string{`{"codeLens": false, "ptxas": 1}`, `{"codeLens": false, "ptxas": {"timeoutSeconds": 0}}`} {
		s := defaultSettings()
		if err := s.overlay([]byte(layer)); err == nil || !s.CodeLens {
			t.Errorf("%s gave %+v, %v", layer, s, err)
		}
	}
}
