package policy

import (
	"fmt"
	"strings"

	"github.com/mcpwall/mcpwall/internal/config"
)

// A project file is anybody's text. Its size is bounded, and so is what that may multiply into.
const (
	maxCompiledBytes = 64 << 20
	bytesPerEntry    = 64 // about what one alternative of a glob, or one rule's exception, takes up
)

// spend counts memory that compiling is about to use.
func (c *compiler) spend(bytes int) error {
	if c.spent += bytes; c.spent > maxCompiledBytes {
		return fmt.Errorf("the policy would take more than %d MiB once its braces and exceptions are multiplied out; use wildcards", maxCompiledBytes>>20)
	}
	return nil
}

// afford pays for globs, and reports whether to go on and compile them.
func (b *builder) afford(globs ...config.Text) bool {
	for _, glob := range globs {
		each := bytesPerEntry*(1+strings.Count(glob.Value, "/")) + len(glob.Value)
		b.check(glob.Line, b.spend(int(min(alternatives(glob.Value)*float64(each), maxCompiledBytes+1))))
		if b.err != nil {
			break
		}
	}
	return b.err == nil
}

// alternatives bounds the number of plain patterns that a glob stands for. Each choice in braces
// makes one, and a ** that shares a name with other text makes two.
func alternatives(glob string) float64 {
	type group struct{ before, choices float64 }
	var open []group
	count, inClass := 1.0, false
	for i := 0; i < len(glob); i++ {
		switch c, last := glob[i], len(open)-1; {
		case c == '\\':
			i++
		case c == '[' || inClass:
			inClass = c != ']'
		case c == '{':
			open, count = append(open, group{before: count}), 1
		case c == ',' && last >= 0:
			open[last].choices, count = open[last].choices+count, 1
		case c == '}' && last >= 0:
			open, count = open[:last], open[last].before*(open[last].choices+count)
		case strings.HasPrefix(glob[i:], "**") && (i > 0 && glob[i-1] != '/' || i+2 < len(glob) && glob[i+2] != '/'):
			count *= 2
		}
	}
	return count
}
