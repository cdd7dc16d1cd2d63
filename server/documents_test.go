package server

import (
	"testing"

	"go.lsp.dev/uri"
)

func TestPathsOfURIs(t *testing.T) {
	for _, c := range []struct{ location, onWindows, elsewhere string }{
		{"file:///C:/My%20Code/k%C3%A9%231.PTX", `c:\My Code\ké#1.PTX`, "c:/My Code/ké#1.PTX"},
		{"file:///c%3A/a+b.ptx", `c:\a+b.ptx`, "c:/a+b.ptx"},
		{"file://server/share/a.ptx", `\\server\share\a.ptx`, "//server/share/a.ptx"},
		{"file:///home/me/100%25.ptx", `\home\me\100%.ptx`, "/home/me/100%.ptx"},
		{"file://", "", ""},
		{"untitled:Untitled-1", "", ""},
		{"git:/home/me/a.ptx?ref", "", ""},
	} {
		if windows, posix := pathOn(uri.PlatformWindows, c.location), pathOn(uri.PlatformPOSIX, c.location); windows != c.onWindows || posix != c.elsewhere {
			t.Errorf("%s is %q on Windows and %q elsewhere", c.location, windows, posix)
		}
	}
}
