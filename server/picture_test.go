package server_test

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

const loadTile = "ldmatrix.sync.aligned.m8n8.x2.b16 {%r1, %r2}, [%r3];"

func hoverText(c *lsptest.Client, at object) string {
	var hover struct {
		Contents protocol.MarkupContent `json:"contents"`
	}
	c.Call("textDocument/hover", at, &hover)
	return hover.Contents.Value
}

func TestHoverLinksToItsPicture(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	for _, test := range []struct{ uri, language, text, at, want string }{
		{"file:///a%20b/100%25+(1).ptx", "ptx", kernelWith(loadTile), "%r‸2}", "register 1 (%r2)"},
		{"untitled:a", "cuda-cpp", `void f() { asm("ldmatrix.sync.aligned.m8n8.x2.b16 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "r"(p)); }`, "%‸1", "register 1 (%1)"},
	} {
		text := hoverText(c, c.OpenAs(test.uri, test.language, test.text).At(test.at))
		link := regexp.MustCompile(`\[Show fragment r of ldmatrix]\(command:ptx.showPicture\?([^()\s]+)\)$`).FindStringSubmatch(text)
		if link == nil || !strings.Contains(text, "matrix `1`") {
			t.Fatalf("the hover says %s", text)
		}
		var arguments [3]any
		query, _ := url.PathUnescape(link[1])
		if err := json.Unmarshal([]byte(query), &arguments); err != nil || strings.Contains(query, "%") {
			t.Fatalf("%s: %v", query, err)
		}
		var picture struct {
			SVG string `json:"svg"`
		}
		c.Call("ptx/picture", object{"textDocument": object{"uri": arguments[0]}, "position": arguments[1], "picture": arguments[2]}, &picture)
		if !strings.Contains(picture.SVG, test.want) {
			t.Errorf("%s has no %q", picture.SVG, test.want)
		}
	}
}

func TestHoverDrawsInTextForOtherClients(t *testing.T) {
	c := lsptest.Start(t, bareClient)
	if text := hoverText(c, c.Open(kernelWith(loadTile)).At("%r‸2}")); strings.Contains(text, "Show") || !strings.HasSuffix(text, "T31.r1") {
		t.Errorf("the hover says %s", text)
	}
}

func TestPictureOfNothing(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	params := c.Open(kernelWith(loadTile)).At("[%r‸3]")
	if refusal := c.Refusal("ptx/picture", params); !strings.Contains(refusal.Message, "no picture of the kind") {
		t.Errorf("without a kind: %+v", refusal)
	}
	params["picture"] = "layout"
	var picture any
	if c.Call("ptx/picture", params, &picture); picture != nil {
		t.Errorf("got %v", picture)
	}
}

func TestAnUnknownConstantIsNotDecoded(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	for constant, isKnown := range map[string]bool{"0xC0": true, "Traits::value": false} {
		d := c.OpenAs("untitled:"+constant, "cuda-cpp", `void f() {
			asm("lop3.b32 %0, %0, %0, %0, %1; tcgen05.cp.cta_group::1.128x256b [%0], %1;" : "+r"(a) : "n"(`+constant+`)); }`)
		for at, decoded := range map[string]string{"‸lop3": "Computes", "], %‸1": "start address"} {
			if text := hoverText(c, d.At(at)); strings.Contains(text, decoded) != isKnown {
				t.Errorf("with %s, the hover says %s", constant, text)
			}
		}
	}
}
