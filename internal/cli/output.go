package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/display"
)

// An exitCode ends a command with that exit status, and prints no error.
type exitCode int

// Any other error is printed and ends the command with exitBadInput.
const (
	exitRefused  exitCode = 1
	exitBadInput exitCode = 2
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// errCanceled ends a command to which the user has said no.
var errCanceled = errors.New("canceled")

// exitStatus returns the exit status for a command's error, which it prints unless it is an exitCode.
func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if errors.Is(err, errCanceled) {
		fmt.Println("Nothing was changed.")
		return int(exitRefused)
	}
	warn(err.Error())
	return int(exitBadInput)
}

// oneArgument is the check for a command that takes exactly one.
func oneArgument(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return errors.New("usage: " + cmd.UseLine())
	}
	return nil
}

// stderr is replaced by the proxy, which must not wait for a reader.
var stderr io.Writer = os.Stderr

// warn tells the user something on standard error.
func warn(message string) {
	fmt.Fprintln(stderr, "mcpwall:", display.Lines(message))
}

// paint returns text in a color, if standard output takes colors.
func paint(color display.Color, text string) string {
	return display.PainterFor(os.Stdout).Paint(color, text)
}

// printDiff shows a unified diff of others' text, invisible characters included.
func printDiff(diff string) {
	for line := range strings.Lines(display.Lines(diff)) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case strings.HasPrefix(line, "+"):
			line = paint(display.Green, line)
		case strings.HasPrefix(line, "-"):
			line = paint(display.Red, line)
		}
		fmt.Println(line)
	}
}

// count returns a number with its noun.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
