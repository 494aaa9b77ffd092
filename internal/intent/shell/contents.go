package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// copiers are the programs whose here-document is a file's content or a message, unless it is piped on.
var copiers = []string{"cat", "tee", "apply_patch"}

// WithoutFileContents returns a script with "…" for each here-document that is only written somewhere,
// as in `cat > notes.md <<END`. It is for the log, which holds commands and no file contents.
func WithoutFileContents(script string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return script
	}
	var bodies []*syntax.Word
	piped := map[*syntax.Stmt]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			piped[node.X] = isPipe(node)
		case *syntax.Stmt:
			simple, isSimple := node.Cmd.(*syntax.CallExpr)
			if !isSimple || piped[node] || len(simple.Args) == 0 || !slices.Contains(copiers, simple.Args[0].Lit()) {
				break
			}
			for _, redirect := range node.Redirs {
				if redirect.Hdoc != nil {
					bodies = append(bodies, redirect.Hdoc)
				}
			}
		}
		return true
	})
	var out strings.Builder
	done := 0
	for _, body := range bodies {
		start, end := int(body.Pos().Offset()), min(int(body.End().Offset()), len(script))
		end = strings.LastIndexByte(script[:end], '\n') // The line that closes the document stays.
		if done <= start && start < end {
			out.WriteString(script[done:start] + "…")
			done = end
		}
	}
	return out.String() + script[done:]
}
