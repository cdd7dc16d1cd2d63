// Package syntax parses PTX, versions 1.0 to 9.4, into an immutable tree that
// is cheap to edit.
//
// A [File] is a flat list of statements. Braces, labels and function headers
// are statements of their own, so the parser needs no context, and an edit
// reparses only the few kilobytes around it. Package index pairs the braces.
//
// Parsing never fails. A statement with a mistake keeps the part that could be
// read and carries one [Error]; its neighbours are unaffected. The text is kept
// byte for byte, with comments in the gaps between nodes.
//
// The package knows shapes, not meanings: it never looks up a name and does not
// know which opcodes, modifiers or types exist. All offsets count bytes.
package syntax
