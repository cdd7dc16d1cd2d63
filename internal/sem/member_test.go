package sem

import (
	"math/rand/v2"
	"testing"
)

func TestMembersSplitAsInTheIndex(t *testing.T) {
	const first, later = "%$_azAZ", "$_azAZ00123456789"
	random := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		name := []byte{first[random.IntN(len(first))]}
		for range random.IntN(12) {
			name = append(name, later[random.IntN(len(later))])
		}
		stem, number := SplitMember(string(name))
		if wantStem, wantNumber := splitSlowly(string(name)); stem != wantStem || number != wantNumber {
			t.Fatalf("%s splits into %#x and %d, want %#x and %d", name, stem, number, wantStem, wantNumber)
		}
	}
}
