package server

import (
	"maps"
	"slices"
)

// RequestMethods lets the tests that try every request find the new ones.
// A command is left out, since it answers no question, and so is what needs a compiler.
func RequestMethods() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(requests)), func(method string) bool { return method == "workspace/executeCommand" || method == methodCompiled })
}

// ParamsForAnyRequest has the members of all requests about a position.
func ParamsForAnyRequest(uri string, position any) map[string]any {
	type object = map[string]any
	span := object{"start": position, "end": position}
	return object{
		"textDocument": object{"uri": uri},
		"position":     position,
		"positions":    []any{position},
		"range":        object{"start": object{"line": 0, "character": 0}, "end": position},
		"context":      object{"includeDeclaration": true, "triggerKind": 1, "diagnostics": []any{}},
		"options":      object{"tabSize": 4, "insertSpaces": false},
		"item":         object{"name": "f", "kind": 12, "uri": uri, "range": span, "selectionRange": span},
		"newName":      "renamed",
		"query":        "k",
		"picture":      layoutPicture,
	}
}
