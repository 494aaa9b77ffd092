package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/approval"
	"github.com/mcpwall/mcpwall/internal/audit"
	"github.com/mcpwall/mcpwall/internal/clients"
	"github.com/mcpwall/mcpwall/internal/hook"
	"github.com/mcpwall/mcpwall/internal/policy"
)

const (
	// maxEventBytes bounds what is read before the policy, whose project is in the event, can say.
	maxEventBytes = 256 << 20
	// hookPatience is shorter than any client's: one that gives up on a hook lets the call through.
	hookPatience = 20 * time.Second
)

func newHookCommand() *cobra.Command {
	var flags policyFlags
	cmd := &cobra.Command{
		Use:   "hook " + strings.Join(hook.IDs(), "|"),
		Short: "Judge one call of a client's own tools",
		Long: `Reads one hook event on standard input and answers in the client's format, or prints nothing
if it has no objection. The client runs this; mcpwall init --hooks sets that up.`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: hook.IDs(),
		RunE: func(_ *cobra.Command, args []string) error {
			client, err := hook.ClientNamed(args[0])
			if err != nil {
				return err
			}
			if onTerminal() {
				return errors.New("a client runs this command, with an event on standard input; mcpwall init --hooks sets that up")
			}
			return failClosed(hookPatience, func() error { return runHook(client, &flags) })
		},
	}
	flags.registerFiles(cmd)
	return cmd
}

// failClosed turns a panic or a hang into an error. Every error ends mcpwall with status 2, which
// is how all clients are told to block.
func failClosed(patience time.Duration, run func() error) (err error) {
	watchdog := time.AfterFunc(patience, func() {
		os.Exit(exitStatus(fmt.Errorf("blocked, since no verdict was reached in %v", patience)))
	})
	defer func() {
		watchdog.Stop()
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
		if err != nil {
			err = fmt.Errorf("blocked, since it could not be judged: %w", err)
		}
	}()
	return run()
}

func runHook(client *hook.Client, flags *policyFlags) error {
	data, err := io.ReadAll(io.LimitReader(os.Stdin, maxEventBytes+1))
	if err != nil {
		return err
	}
	if len(data) > maxEventBytes {
		return fmt.Errorf("the hook event is larger than %d MiB", maxEventBytes>>20)
	}
	event, err := client.Read(data, os.Getenv)
	if event == nil {
		return err
	}
	cwd, err := os.Getwd()
	if err != nil && event.Project == "" {
		return fmt.Errorf("finding the working directory: %w", err)
	}
	workspace := cmp.Or(event.Project, cwd)
	sources, err := flags.sourcesAt(cmp.Or(cwd, workspace), workspace)
	if err != nil {
		return err
	}
	// The policy's warnings are left to `status`: Gemini CLI would show them at every call.
	p, err := policy.Load(sources)
	if err != nil {
		return err
	}
	settings, home := p.Settings(), sources.Env.Home
	log := audit.New(audit.Settings{Dir: settings.LogDir, Level: settings.LogLevel, RetentionDays: settings.LogRetentionDays}, nil)
	self, _ := os.Executable() // if unknown, no project's entry can name it
	answer, err := event.Judge(hook.Options{
		Policy: p, Record: log.Write, Approvals: approval.Open(home, time.Now), Machine: clients.Here(home, p.Project()), Self: self,
	})
	if err := log.Close(); err != nil {
		warn(fmt.Sprintf("cannot write the audit log: %v; the policy is still enforced", err))
	}
	if answer != nil {
		_, err = os.Stdout.Write(append(answer, '\n'))
	}
	return err
}
