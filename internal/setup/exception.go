package setup

import (
	"errors"
	"os"
	"strings"

	"github.com/mcpwall/mcpwall/internal/app"
	"github.com/mcpwall/mcpwall/internal/policy/advise"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

// An Exception is what `mcpwall allow --always` adds to one of the user's own policy files.
type Exception struct {
	File, Text string
	doc        *config.Document
}

// ExceptionFor returns the exception that lets a refused call through, or the reason why there is none.
func ExceptionFor(a *app.App, refusal *audit.Entry) (*Exception, error) {
	p, err := a.LoadPolicy()
	if err != nil {
		return nil, err
	}
	if refusal.Exception == "" {
		return nil, errors.New(whyNoException(p))
	}
	file, err := ownPolicyFile(a, p, refusal)
	if err != nil {
		return nil, err
	}
	doc, err := advise.ForOwnFile(p, refusal.Exception)
	if err != nil {
		return nil, err
	}
	text, err := config.YAML(doc)
	return &Exception{file, strings.TrimSpace(text), doc}, err
}

// Reach returns sentences that say what the exception opens.
func (e *Exception) Reach() []string { return advise.Reach(e.doc) }

// Add appends the exception to its file, after a backup under home.
func (e *Exception) Add(home string) error {
	rewrite, err := planAddition(e.File, e.doc)
	if err != nil {
		return err
	}
	return rewrite.Write(home)
}

func whyNoException(p *load.Result) string {
	if !p.Settings().LogRefusedCalls {
		return "the log does not hold this call's arguments, since log_args is not summary"
	}
	return "no exception can be as narrow as this call, because it holds a secret, long text or a command as a list, " +
		"or could not be read"
}

// ownPolicyFile returns the user's file, after making sure that the server which refused the call reads it.
func ownPolicyFile(a *app.App, p *load.Result, refusal *audit.Entry) (string, error) {
	if len(a.Sources.Files) > 0 {
		if file := p.ExceptionFile().Path; file != "" {
			return file, nil
		}
		return "", errors.New("-c names only packs, which cannot be changed")
	}
	global := load.GlobalFile(a.Home)
	isProjectFile := strings.Contains(refusal.ExceptionFile, string(os.PathSeparator)+load.ProjectFileName)
	if refusal.ExceptionFile != global && !isProjectFile {
		return "", errors.New("that server was started with -c and does not read your config.yml, " +
			"so give the same -c here")
	}
	return global, nil
}
