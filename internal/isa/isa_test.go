package isa

import (
	"slices"
	"strings"
	"sync"
	"testing"
)

// on reads a platform such as "8.6 sm_90a"; "?" is unknown.
func on(text string) Platform {
	version, target, _ := strings.Cut(text, " ")
	var p Platform
	p.Version, _ = ParseVersion(version)
	p.Target, _ = ParseTarget(target)
	return p
}

func TestNamesOfTargetsAndVersions(t *testing.T) {
	for target := range Targets() {
		synonym := strings.Replace(target.String(), "sm_", "compute_", 1)
		if got, _ := ParseTarget(synonym); got != target || target.Since().CUDA() == "" {
			t.Errorf("%s reads as %s, and begins with PTX %s", synonym, got, target.Since())
		}
	}
	for _, name := range []string{"", "sm_", "sm_a", "sm_0", "sm_090", "sm_+90", "sm_80a", "sm_90f", "sm_90aa", "90"} {
		if _, ok := ParseTarget(name); ok {
			t.Errorf("%q passes for a target", name)
		}
	}
	for _, text := range []string{"", "7", "7.9", "0.0", "9.9", "10.0"} {
		if _, ok := ParseVersion(text); ok {
			t.Errorf("%q passes for a version", text)
		}
	}
}

func TestFirstCUDARelease(t *testing.T) {
	for platform, want := range map[string]string{"? sm_30": "4.2", "3.0 sm_20": "4.1", "? sm_70": "9.0", "5.1 sm_70": "9.0", "8.3 sm_80": "12.3", "7.0 sm_90": "11.8"} {
		if got := on(platform).CUDA(); got != want {
			t.Errorf("%s came with CUDA %s, want %s", platform, got, want)
		}
	}
}

func TestWhereCodeRuns(t *testing.T) {
	for code, want := range map[string]string{
		"sm_89":   "sm_89 sm_90 sm_100 sm_101 sm_103 sm_107 sm_110 sm_120 sm_121",
		"sm_90a":  "sm_90",
		"sm_100f": "sm_100 sm_103 sm_107",
		"sm_101a": "sm_101 sm_110",
		"sm_121f": "sm_121",
	} {
		var gpus []string
		for gpu := range Targets() {
			if gpu.Suffix() == "" && on("? "+code).Target.RunsOn(gpu) {
				gpus = append(gpus, gpu.String())
			}
		}
		if got := strings.Join(gpus, " "); got != want {
			t.Errorf("%s runs on %s, want %s", code, got, want)
		}
	}
}

func TestGates(t *testing.T) {
	for _, tc := range []struct{ gate, words, passes, fails string }{
		{"7.0 sm_80", "PTX 7.0 and sm_80 or later", "7.0 sm_80, 9.2 sm_120a, ? sm_90, 7.8 ?", "6.5 sm_80, 9.2 sm_75, ? sm_75"},
		{"sm_90a", "sm_90a", "8.0 sm_90a", "8.0 sm_90, 9.2 sm_100a"},
		{"sm_100f", "sm_100a/f, sm_103a/f or sm_107a/f", "9.2 sm_100f, 9.2 sm_103a", "9.2 sm_100, 9.2 sm_101f, 9.2 sm_110f"},
		{"sm_110a", "sm_110a", "8.6 sm_101a, 9.0 sm_110a", "9.0 sm_110f"},
		{"7.8 sm_90 or 8.1 sm_89", "PTX 7.8 and sm_90 or later; or PTX 8.1 and sm_89 or later", "7.8 sm_90, 8.1 sm_89", "8.0 sm_89"},
		{"<1.4 or <sm_20", "PTX before 1.4; or sm_10 to sm_13", "1.3 sm_13, 9.2 sm_10", "2.0 sm_20, ? ?"},
	} {
		gate := MustGate(tc.gate)
		if gate.String() != tc.words {
			t.Errorf("%s is worded %q, want %q", tc.gate, gate, tc.words)
		}
		for want, platforms := range map[bool]string{true: tc.passes, false: tc.fails} {
			for p := range strings.SplitSeq(platforms, ", ") {
				if gate.Allows(on(p)) != want {
					t.Errorf("%s allows %s: want %v", tc.gate, p, want)
				}
			}
		}
	}
}

func TestCombinedGatesAreSets(t *testing.T) {
	gates := []Gate{{}, MustGate("7.0 sm_80"), MustGate("sm_90a"), MustGate("8.6 sm_100a or 8.8 sm_100f"), MustGate("<6.4 or <sm_70")}
	for _, a := range gates {
		for _, b := range gates {
			both, either := a.And(b), a.Or(b)
			for target := range Targets() {
				for version := range Versions() {
					p := Platform{version, target}
					if both.Allows(p) != (a.Allows(p) && b.Allows(p)) || either.Allows(p) != (a.Allows(p) || b.Allows(p)) {
						t.Fatalf("(%s) and (%s) combine wrongly on %s %s", a, b, version, target)
					}
				}
			}
		}
	}
}

func TestNextModifiers(t *testing.T) {
	for _, tc := range []struct{ text, platform, want string }{
		{"add.f64", "8.6 sm_90", "rn rz rm rp"},
		{"add.f64", "1.4 sm_10", "rn rz"},
		{"mul24", "8.6 sm_90", "lo hi"},
		{"mul.wide", "8.6 sm_90", "u16 u32 s16 s32"},
		{"cvt.sat.s32", "8.6 sm_75", "u32 u64 s64 rni rzi rmi rpi f16 f32 f64 ftz"},
		{"tanh.approx", "7.0 sm_75", "f32 f16 f16x2"},
		{"wgmma", "8.6 sm_90", ""},
		{"add.f32.f64", "8.6 sm_90", ""},
	} {
		got, want := NextModifiers(tc.text, on(tc.platform)), strings.Fields(tc.want)
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s on %s offers %v, want %v", tc.text, tc.platform, got, want)
		}
	}
}

func TestMistakeInTheTableNamesItsLine(t *testing.T) {
	for row, want := range map[string]string{
		"T=u32 >d:T":              "a row needs a |",
		"T=$nothing | >d:T":       `no set named "nothing"`,
		"T=u32 | >d:T @ sm_99":    `"sm_99" is neither`,
		"T=u32 | >d:T ! nothing":  `no rule named "nothing"`,
		"T=u32 | >d:X":            "binds no variable X",
		"T=u32 | >d:T(sunk)":      `unknown attribute "sunk"`,
		"T=u32 | >d:T effects no": `unknown effect "no"`,
	} {
		func() {
			defer func() {
				if got, _ := recover().(string); !strings.HasPrefix(got, "test.isa:3: ") || !strings.Contains(got, want) {
					t.Errorf("%s: got %q, want %q", row, got, want)
				}
			}()
			table := &table{common: theTable().common, ops: map[string]func() *Op{}, blocks: map[string]block{}}
			table.addFile("test.isa", "op test\n  doc A test.\n  "+row+"\n")
			table.ops["test"]().match([]string{"u32"})
		}()
	}
}

func TestLookupIsRightWhenTheMemoOverflows(t *testing.T) {
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for i := range memo {
				text := "x" + strings.Repeat("y", worker) + string(rune('0'+i))
				if Lookup(text).Text != text || Lookup("add.u32").Matches == nil {
					t.Errorf("wrong spelling for %q", text)
					return
				}
			}
		})
	}
	group.Wait()
}

func FuzzDiagnose(f *testing.F) {
	for _, text := range []string{"", ".", "mul.s32", "ld /* x */ .golbal.u32", "cp.async", "mma.sync..", "add.sat.sat.u64"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := Lookup(text)
		if s.Matches != nil {
			return
		}
		mistake := s.Diagnose(on("8.6 sm_90a"))
		if mistake.Start > mistake.End || mistake.End > len(text) || mistake.Message == "" {
			t.Errorf("%q: %+v", text, mistake)
		}
		for _, repair := range mistake.Repairs {
			if Lookup(repair).Matches == nil {
				t.Errorf("%q: the repair %q is no instruction", text, repair)
			}
		}
	})
}
