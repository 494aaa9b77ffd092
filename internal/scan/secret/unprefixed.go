package secret

import "github.com/mcpwall/mcpwall/internal/scan/ascii"

// unprefixedTokens finds the tokens whose prefix is too short to be a literal. Each has a long run of
// letters and digits beside a dot, and such runs are rare enough to visit them all.
func (s *Search) unprefixedTokens(text []byte) {
	const shortest, longest, vaultLength = 23, 28, 24
	run := ascii.Run{Set: alnums, Len: shortest}
	for start, end := run.Index(text, 0), 0; start >= 0; start = run.Index(text, end) {
		end = alnums.Skip(text, start)
		// In source code, s.name and r.name are fields and methods.
		if end-start == vaultLength && ascii.At(text, start-1) == '.' && oneOf(ascii.At(text, start-2), "sr") &&
			startsWord(text, start-2) && !oneOf(ascii.At(text, start-3), "._") && !oneOf(ascii.At(text, end), "(_") &&
			isRandom(text[start:end]) {
			s.add(olderVaultToken, start-2, end, true)
		}
		if ascii.At(text, end) != '.' {
			continue
		}
		// A Discord token starts with the digits of its bot's id in base64, perhaps just after an escape.
		for first := max(start, end-longest); first <= end-shortest; first++ {
			if !oneOf(text[first], "MNO") || !startsWord(text, first) {
				continue
			}
			_, tokenEnd, ok := matchShape(".<url 6>.<url 27+>", text, end)
			if ok && isRandom(text[first:tokenEnd]) {
				s.add(discordToken, first, tokenEnd, true)
			}
		}
	}
}
