package machine

// A Guess describes a launch that was guessed, in whole or in part.
type Guess struct {
	// Scatter picks the numbers that unknown memory reads as. With zero, all are 1.
	Scatter int
	// ReportsUnwritten is for a launch that is sure enough to say that nothing writes some memory,
	// and that threads race in an open buffer.
	ReportsUnwritten bool
	// Clusters is how many to run, if more than one.
	Clusters int64
	// Grid is [GuessedGrid] if the grid is guessed.
	Grid  Guesses
	Words []Word
	// Branch, if not nil, returns the lanes that take a guarded branch, given those that would.
	Branch func(s Step, taken Lanes, guard Taint) Lanes
}

// A Word is some bytes of a parameter that are guessed, or not known at all. A later one overrides an earlier.
type Word struct {
	Parameter, Offset, Size int
	Unknown                 bool
	Guessed                 Guesses
}

// standIn returns what unknown memory reads as.
func (r *run) standIn(address uint64, size int) uint64 {
	if r.Guess == nil || r.Guess.Scatter == 0 {
		return 1
	}
	// Small numbers, because many are counts or indexes.
	mixed := (address + uint64(r.Guess.Scatter)) * 0x9e37_79b9_7f4a_7c15
	mixed = (mixed ^ mixed>>29) * 0xbf58_476d_1ce4_e5b9
	return mixed >> 59 & lowBits(8*size)
}

func (w *Warp) unknownIfGuessing() Taint {
	return Taint{Unknown: AllLanes * Lanes(bit(w.run.Guess != nil))}
}
