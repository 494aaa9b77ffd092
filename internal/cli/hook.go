package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/app"
	"github.com/mcpwall/mcpwall/internal/entry/hook"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/advise"
	"github.com/mcpwall/mcpwall/internal/setup/clients"
)

func newHookCommand() *cobra.Command {
	var flags policyFlags
	cmd := &cobra.Command{
		Use:   "hook " + strings.Join(hook.IDs(), "|"),
		Short: "Judge one call of a client's own tools",
		Long: `Reads one hook event on standard input and answers in the client's format.
The client runs this; mcpwall init --hooks sets that up.`,
		ValidArgs: hook.IDs(),
		RunE: func(_ *cobra.Command, args []string) error {
			client, err := hook.ClientNamed(strings.Join(args, " "))
			if err != nil {
				return err
			}
			if onTerminal() {
				return errors.New("a client runs this command, with an event on standard input; " +
					"mcpwall init --hooks sets that up")
			}
			return runHook(client, flags.options())
		},
	}
	flags.registerFiles(cmd)
	return cmd
}

func runHook(client *hook.Client, options app.Options) error {
	answer, err := client.Answer(os.Stdin, os.Getenv, func(event *hook.Event) ([]byte, error) {
		return judgeHookEvent(client, event, options)
	})
	if err != nil || answer == nil {
		return err
	}
	_, err = os.Stdout.Write(answer)
	return err
}

func judgeHookEvent(client *hook.Client, event *hook.Event, options app.Options) ([]byte, error) {
	options.Workspace = cmp.Or(event.Project, ".")
	a, err := app.New(options)
	if err != nil {
		return nil, err
	}
	p, err := a.LoadPolicy()
	if err != nil {
		return nil, err
	}

	self, _ := os.Executable() // If the path is unknown, no project's entry counts as naming it.
	finder := clients.NewServerFinder(clients.Here(a.Home, a.Project), client.ID, self, event.Project, event.Cwd)
	enforcer := a.NewEnforcer(p.Policy, nil)
	answer, err := event.Judge(hook.Options{
		Gate:       enforcer.GateOptions(),
		FindServer: func(s hook.Server) (string, bool) { return finder.Find(clients.ServerInEvent(s)) },
		IdentifyServer: func(s hook.Server) (servers []policy.Server) {
			for _, launch := range finder.Launches(clients.ServerInEvent(s)) {
				servers = append(servers, app.Identify(launch.Name, launch.Command, launch.URL))
			}
			return servers
		},
		Home:           a.Home,
		PolicyWarnings: advise.Warnings(p),
		Warn:           warn,
	})
	if err := enforcer.Close(); err != nil {
		warn(fmt.Sprintf("cannot write the audit log: %v; the policy is still enforced", err))
	}
	return answer, err
}
