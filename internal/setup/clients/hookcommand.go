package clients

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/setup/edit"
)

// A hookCommand is how a handler starts mcpwall: a line for a shell, or a program and its arguments.
type hookCommand struct {
	command string
	args    []string
}

// command returns how a client is to start mcpwall. A path that a shell misread would make the hook
// fail, and most clients then let the call through.
//
// The form with arguments is used only where no quoting would do, since older versions of the
// client, and other clients that read its files, may not know that form.
func (l *hookLayout) command(binary, system, clientID string) (hookCommand, error) {
	windows := system == "windows"
	if windows {
		binary = strings.ReplaceAll(binary, `\`, "/") // All of cmd, PowerShell and Git Bash take these.
	}
	special := func(r rune) bool { return variableLetter(r) == '_' && !strings.ContainsRune("_-./:", r) }
	unquotable := strings.Contains(binary, "$") || windows && strings.ContainsAny(binary, "%`\"“”„")
	switch {
	case !strings.ContainsFunc(binary, special):
	case l.takesArgs && (windows || unquotable) && !strings.Contains(binary, "${"):
		// On Windows the shell may be Git Bash or PowerShell, and no quoting suits both.
		return hookCommand{binary, []string{"hook", clientID}}, nil
	case unquotable:
		return hookCommand{}, fmt.Errorf("the path %q cannot be quoted for every client and shell; "+
			"install mcpwall in another folder on the PATH", binary)
	case !windows:
		binary = "'" + strings.ReplaceAll(binary, "'", `'"'"'`) + "'"
	case l.powerShell:
		binary = `& "` + binary + `"`
	default:
		binary = `"` + binary + `"`
	}
	return hookCommand{command: binary + " hook " + clientID}, nil
}

// putIn gives a handler the keys that hold the command.
func (c hookCommand) putIn(handler *edit.Node) {
	handler.Put("command", edit.NewString(c.command))
	if c.args != nil {
		handler.Put("args", edit.NewList(stringNodes(c.args...)...))
	}
}

// hookWords returns a handler's command line if that runs mcpwall hook, and otherwise nil.
func hookWords(handler *edit.Node) []string {
	command := handler.Get("command").Text()
	words := shellWords(command)
	if args := handler.Get("args"); args != nil {
		words = append([]string{command}, texts(args.Items())...)
	}
	launcher, _ := readLauncher(words)
	if launcher == 0 || !slices.Contains(words[launcher:], "hook") {
		return nil
	}
	return words
}

// shellWords splits a simple command, as any of the shells that run hooks would. A backslash is
// part of a Windows path. It returns nil for anything more, which is the user's own script.
func shellWords(command string) (words []string) {
	var word []rune
	var quote rune
	for _, r := range strings.TrimPrefix(command, "& ") + " " {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
			word = append(word, r)
		case r == '\'' || r == '"':
			quote = r
		case strings.ContainsRune("&|;<>\n", r):
			return nil
		case r != ' ':
			word = append(word, r)
		case word != nil:
			words, word = append(words, string(word)), nil
		}
	}
	return words
}
