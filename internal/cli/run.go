package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/app"
	"github.com/mcpwall/mcpwall/internal/display"
)

// runFlags are the flags of the root command, which guards a server.
type runFlags struct {
	policyFlags
	server   app.Server
	logLevel string
}

func (f *runFlags) register(cmd *cobra.Command) {
	f.policyFlags.register(cmd)
	registerVersionFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.server.URL, "url", "", "guard the remote server at `URL` instead of a command")
	flags.StringArrayVar(&f.server.Headers, "header", nil,
		"send `'NAME: VALUE'` to the remote server; ${VAR} is read from the environment (repeatable)")
	flags.DurationVar(&f.server.Timeout, "timeout", 10*time.Minute,
		"how long the remote server may be silent about a call")
	flags.StringVar(&f.logLevel, "log-level", "",
		"log at this `level` and not the policy's: debug, info, warn or error")
	flags.Bool("strict", true, "refuse malformed messages (always on)")
	flags.Lookup("strict").Hidden = true
}

// registerVersionFlags adds --version and -v, and the -V of the TypeScript mcpwall.
func registerVersionFlags(cmd *cobra.Command) {
	cmd.InitDefaultVersionFlag()
	flags := cmd.Flags()
	alias := flags.VarPF(flags.Lookup("version").Value, "V", "V", "")
	alias.NoOptDefVal, alias.Hidden = "true", true
}

func (f *runFlags) run(cmd *cobra.Command, command []string) error {
	if len(command) == 0 && cmd.Flags().NFlag() == 0 && cmd.ArgsLenAtDash() < 0 {
		return cmd.Help()
	}
	if err := f.validate(cmd, command); err != nil {
		return err
	}
	options := f.options()
	options.LogLevel = f.logLevel
	a, p, err := loadApp(options)
	if err != nil {
		return err
	}
	stream := display.NewStream(os.Stderr)
	stderr = stream
	f.server.Name, f.server.Command = f.name, command
	ctx := untilSignal()
	exit, err := a.RunProxy(ctx, p, f.server, stream, warn)
	return cmp.Or(err, context.Cause(ctx), error(exitCode(exit)))
}

func (f *runFlags) validate(cmd *cobra.Command, command []string) error {
	local, remote, hasHeaders := len(command) > 0, f.server.URL != "", len(f.server.Headers) > 0
	strayWord := local && cmd.ArgsLenAtDash() != 0
	switch {
	case strayWord && hasHeaders: // The word is not quoted back, since it may be a token.
		return errors.New("there are words that belong to no flag; " +
			"put each header in quotes, as in --header 'Name: value'")
	case strayWord:
		return unknownCommand(cmd, command[0])
	case local && remote:
		return errors.New("give either --url or a command after --, not both")
	case local && hasHeaders:
		return errors.New("--header goes with --url; a local server takes its tokens from the environment")
	case !local && !remote:
		return errors.New("no server to guard; put its command after --, or give --url")
	case remote && f.server.Timeout <= 0:
		return errors.New("--timeout must be more than zero, such as 90s or 30m")
	case !slices.Contains([]string{"", "debug", "info", "warn", "error"}, f.logLevel):
		return fmt.Errorf("--log-level %q: use debug, info, warn or error", f.logLevel)
	}
	return nil
}

func unknownCommand(cmd *cobra.Command, word string) error {
	cmd.SuggestionsMinimumDistance = 2
	if like := cmd.SuggestionsFor(word); len(like) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", word, like[0])
	}
	return fmt.Errorf("unknown command %q; to guard a server, put -- before its command", word)
}

// untilSignal returns a context whose cause, after signal n, is the status 128 + n.
func untilSignal() context.Context {
	// A client that has gone must fail a write, and not end mcpwall before it has stopped the server.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		number, _ := (<-signals).(syscall.Signal)
		cancel(exitCode(128 + number))
	}()
	return ctx
}
