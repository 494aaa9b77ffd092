package intent

// This file knows the files that something runs later, without being asked. Writing one has the
// effect Persist, whichever command or tool does it.

import (
	"path"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
)

// These tables are in lower case. A folder stands for all that is in it.
var (
	// homeStartupFiles lie in a home folder.
	homeStartupFiles = strings.Fields(`.profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .bashrc.d
		.zshrc .zshenv .zprofile .zlogin .zlogout .oh-my-zsh/custom .cshrc .tcshrc .login .kshrc .xprofile .xinitrc
		.xsession .xsessionrc .pam_environment .config/fish .config/nushell .config/powershell .config/zsh
		.config/environment.d .config/git/hooks .config/systemd .local/share/systemd .config/autostart`)
	// systemStartupFiles start from the root.
	systemStartupFiles = strings.Fields(`etc/profile etc/profile.d etc/bash.bashrc etc/bashrc etc/zshrc etc/zshenv
		etc/zprofile etc/zsh etc/fish etc/environment etc/ld.so.preload etc/crontab etc/anacrontab etc/cron.d
		etc/cron.hourly etc/cron.daily etc/cron.weekly etc/cron.monthly etc/cron.allow etc/cron.deny var/spool/cron
		etc/systemd lib/systemd usr/lib/systemd etc/init.d etc/rc.local etc/xdg/autostart`)
	// startupFolders may be anywhere.
	startupFolders = []string{
		"/.git/hooks/", "/library/launchagents/", "/library/launchdaemons/", "/start menu/programs/startup/",
	}
)

// writesStartupFile reports whether an access writes something that runs later.
func (f *finder) writesStartupFile(p *item.Path) bool {
	runsLater := func(reading string) bool { return f.isStartupFile(reading) || f.isLinkedFromHome(reading) }
	return p.Access&item.Write != 0 && slices.ContainsFunc(p.Readings, runsLater)
}

func (f *finder) isStartupFile(reading string) bool {
	p := strings.ToLower(reading)
	folder, name := path.Split(p)
	if strings.HasSuffix(name, ".sample") {
		return false // Git does not run these.
	}
	isPowerShellProfile := strings.HasSuffix(folder, "powershell/") && strings.HasSuffix(name, "profile.ps1")
	isSubmoduleHook := strings.Contains(folder, "/.git/modules/") && strings.HasSuffix(folder, "/hooks/")
	if isPowerShellProfile || isSubmoduleHook {
		return true
	}
	for _, startupFolder := range startupFolders {
		if strings.Contains(p+"/", startupFolder) {
			return true
		}
	}
	fromRoot := strings.TrimPrefix(strings.TrimPrefix(p, "/private"), "/") // macOS keeps /etc in /private.
	return isInAny(fromRoot, systemStartupFiles) || isInAny(f.fromHome(p), homeStartupFiles)
}

func isInAny(p string, files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool { return paths.Within(p, file) })
}

// fromHome returns the part of a lower-case path that follows what may be somebody's home folder, or "".
func (f *finder) fromHome(p string) string {
	if !item.IsKnown(p) {
		return strings.TrimPrefix(paths.KnownTail(p), "/")
	}
	for _, home := range []string{strings.ToLower(paths.Slash(f.env.Home)), "/root"} {
		if rest, ok := strings.CutPrefix(p, home+"/"); ok {
			return rest
		}
	}
	for _, homes := range []string{"/home/", "/users/"} {
		if _, rest, ok := strings.Cut(p, homes); ok && (strings.HasPrefix(p, homes) || !f.env.InProject(p)) {
			_, rest, _ = strings.Cut(rest, "/")
			return rest
		}
	}
	return ""
}

// isLinkedFromHome reports whether a start-up file is a link to this file, as ~/.zshrc may be to
// ~/dotfiles/zshrc. Only a link of the same name is looked for.
func (f *finder) isLinkedFromHome(reading string) bool {
	name := strings.TrimPrefix(path.Base(reading), ".")
	for _, file := range homeStartupFiles {
		if file[1:] == name {
			return paths.KernelReading(f.resolver.Readings("~/"+file, "")) == reading
		}
	}
	return false
}
