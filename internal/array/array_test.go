package array

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func typeNamed(t *testing.T, name string) *Type {
	t.Helper()
	elements, err := ParseType(name)
	if err != nil {
		t.Fatal(err)
	}
	return elements
}

func npy(header, data string) string {
	return npyMagic + "\x01\x00" + string(binary.LittleEndian.AppendUint16(nil, uint16(len(header)))) + header + data
}

func read(contents string) (*Array, error) {
	file, _ := fstest.MapFS{"a": {Data: []byte(contents)}}.Open("a")
	return ReadNPY(file, 1<<20)
}

func printed(a *Array) string {
	var out strings.Builder
	_ = a.Print(&out, 0, a.Len())
	return a.String() + " " + strings.Join(strings.Fields(out.String()), " ")
}

func TestReadAndWriteBack(t *testing.T) {
	const one, two = "\x00\x00\x80\x3f", "\x00\x00\x00\x40"
	const later = "{'descr':'|b1','fortran_order':False,'shape':(2,)}"
	for contents, want := range map[string]string{
		npy("{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }\n", "\xff\xff\x02\x01"):                 "s16[2] [0] -1 258",
		npy(`{"shape": (2L, 1L), "fortran_order": False, "descr": ">u2"}`, "\x00\x01\x02\x01extra"):            "u16[2x1] [0, 0] 1 [1, 0] 513",
		npy("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3)}", "\x01\x04\x02\x05\x03\x06"):            "u8[2x3] [0, 0] 1 2 3 [1, 0] 4 5 6",
		npy("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 2, 2)}", "\x00\x04\x02\x06\x01\x05\x03\x07"): "u8[2x2x2] [0, 0, 0] 0 1 [0, 1, 0] 2 3 [1, 0, 0] 4 5 [1, 1, 0] 6 7",
		npy("{'descr': '<c8', 'fortran_order': True, 'shape': (2,)}", one+two+two+one):                         "f32[2x2] [0, 0] 1 2 [1, 0] 2 1",
		npy("{'descr': '<f2', 'fortran_order': False, 'shape': ()}", "\x00\x3e"):                               "f16[] [] 1.5",
		npy("{'descr': '<f8', 'fortran_order': True, 'shape': (0, 3)}", ""):                                    "f64[0x3] ",
		npyMagic + "\x03\x00" + string(rune(len(later))) + "\x00\x00\x00" + later + "\x01\x00":                 "u8[2] [0] 1 0",
	} {
		a, err := read(contents)
		if err != nil || printed(a) != want {
			t.Errorf("%q gave %v, want %s", contents, err, want)
			continue
		}
		var saved bytes.Buffer
		_ = a.WriteNPY(&saved)
		if again, err := read(saved.String()); err != nil || printed(again) != want || again.dtype != a.dtype || (saved.Len()-len(a.Data))%64 != 0 {
			t.Errorf("%s was saved as %q: %v", want, saved.String(), err)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	whole := npy("{'descr': '<f4', 'fortran_order': False, 'shape': (2,)}", "12345678")
	for contents, want := range map[string]string{
		"":                                    "empty",
		"1, 2, 3\n":                           "not a .npy file",
		"PK\x03\x04 archive":                  "numpy.savez",
		whole[:3]:                             "cut off in its header",
		whole[:30]:                            "cut off in its header",
		whole[:len(whole)-1]:                  "promises f32[2], which takes 8 bytes, and 7 follow",
		npyMagic + "\x02\x00\xff\xff\xff\xff": "header claims",
		strings.Replace(whole, "\x01\x00", "\x09\x00", 1):                                "version 9",
		strings.Replace(whole, "<f4", "<U4", 1):                                          `type code "U4"`,
		strings.Replace(whole, "'<f4'", "[(,)]", 1):                                      "records",
		strings.Replace(whole, "(2,)", "(-2)", 1):                                        "damaged",
		npy("{'descr':'<f4','fortran_order':False,'shape':(4294967296,4294967296)}", ""): "takes 6.872e+10 GB",
	} {
		if _, err := read(contents); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", contents, err, want)
		}
	}
}

func FuzzReadNPY(f *testing.F) {
	f.Add(npy("{'descr': '>c8', 'fortran_order': True, 'shape': (1, 2)}", "0123456789abcdef"))
	f.Fuzz(func(t *testing.T, contents string) {
		if a, err := read(contents); err == nil && len(a.Data) > len(contents) {
			t.Errorf("%d bytes gave %s", len(contents), a)
		}
	})
}

func TestParseNumbers(t *testing.T) {
	for text, want := range map[string]uint64{
		"u32 -1": 0xffffffff, "s8 -128": 0x80, "u8 255": 255, "u16 010": 10, "b64 0xffffffffffffffff": 1<<64 - 1, "s64 -9223372036854775808": 1 << 63,
		"f32 1.5": 0x3fc00000, "f32 0f7FA00001": 0x7fa00001, "f64 0f3F800000": 0x3ff << 52, "f16 -inf": 0xfc00, "bf16 1": 0x3f80, "e4m3 448": 0x7e,
	} {
		name, number, _ := strings.Cut(text, " ")
		if got, err := typeNamed(t, name).Parse(number); got != want || err != nil {
			t.Errorf("%s gave %#x, %v", text, got, err)
		}
	}
	for _, text := range []string{"u8 256", "s8 -129", "u64 18446744073709551616", "u32 1.5", "f16 70000", "e4m3 500", "f32 0x3f800000", "f32 0f", "f64 1e999", "f32 1,5"} {
		name, number, _ := strings.Cut(text, " ")
		if got, err := typeNamed(t, name).Parse(number); err == nil {
			t.Errorf("%s gave %#x", text, got)
		}
	}
}

func TestCompare(t *testing.T) {
	of := func(text string) *Array {
		words := strings.Fields(text)
		a := &Array{Type: typeNamed(t, words[0]), Shape: []int{len(words) - 1}}
		a.Data = make([]byte, a.Shape[0]*a.Type.Size)
		a.Fill(func(i int) uint64 { bits, _ := a.Type.Parse(words[i+1]); return bits })
		return a
	}
	for _, c := range []struct {
		got, want string
		tolerance Tolerance
		first     []string
	}{
		{"f32 nan inf 0 1 inf", "f32 nan inf -0 nan 1", Tolerance{Absolute: 9}, []string{"[3] is 1, not NaN", "[4] is +Inf, not 1"}},
		{"f32 101 102", "f64 100 100", Tolerance{Relative: 0.01}, []string{"[1] is 102, not 100"}},
		{"bf16 1 2", "u16 0x3f80 0x3f80", Tolerance{}, []string{"[1] is 2, not 1"}},
		{"u32 -1", "s32 -1", Tolerance{}, nil},
		{"u64 0x1000000000000001", "u64 0x1000000000000000", Tolerance{}, []string{"[0] is 1152921504606846977, not 1152921504606846976"}},
	} {
		comparison, _ := Compare(of(c.got), of(c.want))
		if count, first := comparison.Differences(c.tolerance, 5); count != len(c.first) || !slices.Equal(first, c.first) {
			t.Errorf("%s against %s: %d differ, %q", c.got, c.want, count, first)
		}
	}
	if _, err := Compare(of("u8 1"), of("u8 1 2")); err == nil {
		t.Error("arrays of two lengths were compared")
	}
}
