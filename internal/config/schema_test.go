package config

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

type schema struct {
	Properties map[string]schema
	Examples   []any
}

func (s schema) example() any {
	if s.Properties == nil {
		return s.Examples[0]
	}
	table := map[string]any{}
	for key, property := range s.Properties {
		table[key] = property.example()
	}
	return table
}

// The message for an unknown key lists the known ones, so it stands in for the parser's list.
func TestTheSchemaHasTheKeysOfTheParser(t *testing.T) {
	var root schema
	if data, err := os.ReadFile("../../editors/vscode/ptx-lsp.schema.json"); err != nil || json.Unmarshal(data, &root) != nil {
		t.Fatalf("the schema cannot be read: %v", err)
	}
	text, _ := toml.Marshal(root.example())
	if _, err := parse(FileName, string(text)); err != nil {
		t.Errorf("the schema's examples are refused: %v", err)
	}
	_, err := parse(FileName, "[unknown]")
	_, known, _ := strings.Cut(err.Error(), "there are ")
	for key := range strings.FieldsSeq(strings.NewReplacer(",", "", " and ", " ", " with ", " ").Replace(known)) {
		if !strings.Contains(string(text), key) {
			t.Errorf("the schema lacks %s", key)
		}
	}
}
