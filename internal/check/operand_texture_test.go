package check_test

import (
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

func textureModule(version, target, statement string) string {
	declarations := ".global .texref image; .global .surfref canvas;"
	if version < "1.5" {
		declarations = ".tex .u32 image;"
	} else if strings.Contains(target, "texmode_independent") {
		declarations += " .global .samplerref nearest;"
	}
	return ".version " + version + "\n.target " + target + "\n" + declarations +
		"\n.entry k {\n.reg .pred %p; .reg .b32 %r<4>; .reg .f32 %f<4>; .reg .b64 %rd<4>;\n" + statement + "\n}\n"
}

// The recorded verdicts have neither independent mode nor the oldest versions. Each case here was put to ptxas.
func TestTextureModesAndVersions(t *testing.T) {
	const independent = ", texmode_independent"
	tex := "tex.2d.v4.f32.f32 " + f4
	for _, tc := range []struct{ version, target, statement, message string }{
		{"1.1", "sm_10", tex + ", image, " + f4 + ";", ""},
		{"1.1", "sm_10", tex + ", [image, " + r2 + "];", "a vector of fewer than 4 coordinates needs PTX 1.2"},
		{"1.4", "sm_13", tex + ", [image, " + f4 + "];", ""},
		{"3.0", "sm_20", tex + ", [%rd1, " + r2 + "];", "a texture handle in a register needs PTX 3.1"},
		{"3.0", "sm_20", "suq.width.b32 %r1, [%rd1];", "a surface handle in a register needs PTX 3.1"},
		{"3.1", "sm_20", tex + ", [%rd1, " + r2 + "];", ""},
		{"4.2", "sm_30", tex + ", [image, " + r2 + "], " + r2 + ";", "an offset to the coordinates needs PTX 4.3"},
		{"4.3", "sm_20", tex + ", [image, " + r2 + "], %f1;", "a depth to compare with needs sm_30"},
		{"7.0", "sm_60", tex + "|%p, [image, " + r2 + "];", "the predicate that tells whether a texel is resident needs PTX 7.1"},
		{"9.2", "sm_75", "tex.a1d.v4.f32.f32 " + f4 + ", [image, {%f1, %f2}];", "the index of the layer must be an integer, but %f1 is .f32"},
		{"9.2", "sm_75", "tex.cube.v4.f32.f32 " + f4 + ", [%rd1, %rd2, " + f4 + "];", "a sampler needs texmode_independent"},
		{"9.2", "sm_75", "suld.b.1d.b32.trap %r1, [canvas, 3];", "here the coordinates must be in braces"},
		{"9.2", "sm_75", "txq.filter_mode.b32 %r1, [image];", ""},
		{"9.2", "sm_75", "txq.force_unnormalized_coords.b32 %r1, [image];", "a .samplerref or a handle is needed here"},

		{"1.5", "sm_10" + independent, tex + ", [image, nearest, " + r2 + "];", ""},
		{"4.2", "sm_30" + independent, tex + ", [image, %rd1, " + r2 + "];", "a sampler handle in a register needs PTX 4.3"},
		{"4.3", "sm_30" + independent, tex + ", [%rd1, %rd2, " + r2 + "];", ""},
		{"9.2", "sm_75" + independent, tex + ", [image, " + r2 + "];", "with texmode_independent this must be [texture, sampler, coords]"},
		{"9.2", "sm_75" + independent, tex + ", [image, image, " + r2 + "];", "a .samplerref or a handle is needed here"},
		{"9.2", "sm_75" + independent, "tex.1d.v4.f32.f32 " + f4 + ", [image, nearest, %f1];", "here the coordinates must be in braces"},
		{"9.2", "sm_75" + independent, "txq.filter_mode.b32 %r1, [nearest];", ""},
		{"9.2", "sm_75" + independent, "txq.filter_mode.b32 %r1, [image];", "a .samplerref or a handle is needed here"},
	} {
		var errors []string
		for _, f := range findingsIn(textureModule(tc.version, tc.target, tc.statement)) {
			if f.Severity == diag.Error {
				errors = append(errors, f.Message)
			}
		}
		if got := strings.Join(errors, "\n"); !strings.HasPrefix(got, tc.message) || (got == "") != (tc.message == "") || len(errors) > 1 {
			t.Errorf("%s %s: %s\n got %s\nwant %s", tc.version, tc.target, tc.statement, got, tc.message)
		}
	}
}

func TestSamplerInUnifiedModeIsSuspect(t *testing.T) {
	instructionCase{
		"tex.2d.v4.f32.f32 " + f4 + ", [%rd1, «%rd2», " + r2 + "];",
		"a sampler needs texmode_independent in .target; in unified mode this must be [texture, coords]", nil,
	}.run(t, "9.2 sm_75")
}
