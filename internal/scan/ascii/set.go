package ascii

import "math/bits"

// A Set is a set of bytes.
type Set [4]uint64

// SetOf returns the set that class lists, with ranges written as in a regex. A dash at the end stands for itself.
func SetOf(class string) (set Set) {
	for i := 0; i < len(class); i++ {
		first := class[i]
		if i+2 < len(class) && class[i+1] == '-' {
			i += 2
		}
		set.Add(first, class[i])
	}
	return set
}

// Add adds the bytes from lo to hi.
func (s *Set) Add(lo, hi byte) {
	for c := int(lo); c <= int(hi); c++ {
		s[c/64] |= 1 << (c % 64)
	}
}

// Merge adds the bytes of other.
func (s *Set) Merge(other *Set) {
	for i := range s {
		s[i] |= other[i]
	}
}

// Has reports whether c is in the set.
func (s *Set) Has(c byte) bool { return s[c/64]&(1<<(c%64)) != 0 }

// CountASCII returns how many ASCII bytes are in the set.
func (s *Set) CountASCII() int { return bits.OnesCount64(s[0]) + bits.OnesCount64(s[1]) }

// Skip returns the end of the bytes of the set that start at text[i].
func (s *Set) Skip(text []byte, i int) int {
	for i < len(text) && s.Has(text[i]) {
		i++
	}
	return i
}

// SkipBack returns the start of the bytes of the set that end before text[i].
func (s *Set) SkipBack(text []byte, i int) int {
	for i > 0 && s.Has(text[i-1]) {
		i--
	}
	return i
}

// A Run is Len bytes in a row, all of them in Set.
type Run struct {
	Set Set
	Len int
}

// Index returns where the first run at or after text[from] starts, or -1.
// It tries each place from its far end, so the longer the run, the fewer bytes it reads, and none twice.
func (r *Run) Index(text []byte, from int) int {
	for known := from; r.Len <= len(text)-from; { // The bytes of text[from:known] are in the set.
		end := from + r.Len
		i := end
		for i > known && r.Set.Has(text[i-1]) {
			i--
		}
		if i == known {
			return from
		}
		from, known = i, end
	}
	return -1
}
