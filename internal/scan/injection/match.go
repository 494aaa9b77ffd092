package injection

import "github.com/mcpwall/mcpwall/internal/scan/ascii"

// searchPhrases looks for a phrase around the keyword Literals()[literal], which stands at text[start:].
func (s *Search) searchPhrases(text []byte, literal, start int) {
	table := keywords()
	end := start + len(table.literals[literal])
	insideWord := inWord(text, start-1) && (inWord(text, start) || text[start] == '.') || inWord(text, end)
	if start < s.phraseEnd || insideWord {
		return
	}
	vocabulary, phrases := grammar()
	before := wordReader{text: text, vocabulary: vocabulary, direction: backward, next: start - 1}
	after := wordReader{text: text, vocabulary: vocabulary, direction: forward, next: end}
	for i := range phrases {
		p := &phrases[i]
		if p.keyword&table.classOf[literal] == 0 {
			continue
		}
		wordsAfter, ok := after.match(p.after, 0)
		if !ok {
			continue
		}
		if wordsBefore, ok := before.match(p.before, 0); ok {
			start, end = before.sentenceEdge(wordsBefore, start-1)+1, after.sentenceEdge(wordsAfter, end)
			if c := ascii.At(text, end); c == '.' || c == '!' {
				end++
			}
			s.Found, s.phraseEnd = append(s.Found, Span{start, end, p.kind}), end
			return
		}
	}
}

// match reports whether steps fit the words from the given one on, and returns how many words that takes.
func (r *wordReader) match(steps []step, from int) (used int, ok bool) {
	if len(steps) == 0 {
		return from, true
	}
	step := &steps[0]
	for i, gap := from, step.gap; gap >= 0; i++ {
		if i == maxWords {
			return i, true // Only padding with dozens of fillers gets here, and what it hides must not pass.
		}
		classes := r.word(i)
		if classes&step.classes != 0 {
			if step.absent {
				return 0, false
			}
			if used, ok := r.match(steps[1:], i+1); ok {
				return used, true
			}
		}
		if classes == stop && !step.acrossSentences {
			break
		}
		if classes&filler == 0 {
			gap--
		}
	}
	if step.absent {
		return r.match(steps[1:], from)
	}
	return 0, false
}

// sentenceEdge returns the first byte, going away from the keyword, that lies beyond the sentence of the
// words used. Of a very long sentence it takes in only the part near the phrase.
func (r *wordReader) sentenceEdge(used, keywordEdge int) int {
	edge := keywordEdge
	for i := 0; i < max(used, maxWords/2) && (r.word(i) != stop || i < used-1); i++ {
		edge = int(r.edges[i])
	}
	return edge
}
