package undo

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/mcpwall/mcpwall/internal/state/undo/git"
	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	firstCommit = `mkdir -p src; echo 1 >src/edited; echo 1 >src/staged; echo 1 >top; echo 1 >same
		echo ignored >.gitignore; git add -A; git commit -qm start;`
	daysWork = `echo 2 >>src/edited; echo 2 >>top; echo 2 >>src/staged; git add src/staged; touch -t 202001010000 same
		mkdir -p new; echo 1 >new/file; echo 1 >src/untracked; echo 1 >ignored;`
	repository = "git init -qb main;" + firstCommit
	changes    = "src/edited src/staged top"
	submodule  = `git init -qb main ../lib; (cd ../lib; echo 1 >code; git add -A; git commit -qm lib)
		git submodule -q add ../lib lib; git commit -qm lib; echo 2 >>lib/code; echo 1 >lib/new;`
	twoStashes = "echo a >>top; git stash -qm first; echo b >>top; echo b >file; git stash -qum second;"
	ideaBranch = "git switch -qc idea; echo idea >idea; git add idea; git commit -qm idea; git switch -q main;"
)

// Each command is run for real. Saving must change nothing, keep just what is listed, and be enough
// to bring every file back.
func TestWhatGitDiscards(t *testing.T) {
	const usual = repository + daysWork
	for _, c := range []struct{ setup, command, saved string }{
		{usual, "git reset --hard", changes},
		{usual, "cd src && git reset -q --har HEAD", changes},
		{usual, "git checkout -qf", changes},
		{usual, "git switch --discard-changes -c other", changes},
		{usual, "git checkout -- .", "src/edited top"},
		{usual, "cd src && git checkout .", "src/edited"},
		{usual, "git checkout HEAD src", "src/edited src/staged"},
		{usual, "git checkout '*ted'", "src/edited"},
		{usual, "git checkout -b top", ""},
		{usual, "git checkout main", ""},
		{usual, "git restore -SW -s HEAD . ':!top'", "src/edited src/staged"},
		{usual, "git restore --staged .", ""},
		{usual, "git diff | git apply -R", changes},
		{usual, "git rm -rf src", "src/edited src/staged"},
		{usual, "git clean -f", "src/untracked"},
		{usual, "git clean -fd", "new/file src/untracked"},
		{usual, "git clean -fdx -e new", "ignored src/untracked"},
		{usual, "git clean -fX", "ignored"},
		{usual, "git -C src clean -fdx", "src/untracked"},
		{usual, "git clean -nfdx", ""},
		{usual, "git add -A && git reset --hard", "new/file src/edited src/staged src/untracked top"},
		{usual, "git restore --staged . && git restore .", changes},
		{usual, "git stash -u && git stash drop", "new/file src/edited src/staged src/untracked top"},
		{usual, "cd .. && git -C app -C src -c a.b=c reset --hard", changes},
		{usual, "cd .. && git --git-dir app/.git --work-tree=app reset --hard", changes},
		{usual, "cd .. && GIT_DIR=app/.git GIT_WORK_TREE=app git reset --hard", changes},
		{usual + "git update-index --split-index", "git reset --hard", changes},
		{usual + "echo 3 >>src/staged", "git reset --hard", "src/edited src/staged top staged:src/staged"},
		{"git init -qb main --object-format=sha256;" + firstCommit + daysWork, "git reset --hard", changes},
		{repository, "git reset --hard && git clean -fdx", ""},
		{repository + "chmod +x top", "git reset --hard", "top"},
		{repository + "git update-index --assume-unchanged top; echo 2 >>top", "git checkout -- top", "top"},
		{repository + "git mv top moved", "git reset --hard", "moved"},
		{repository + ideaBranch + "echo mine >idea", "git reset --hard idea --", "idea"},
		{repository + ideaBranch + "echo mine >idea", "git checkout idea -- .", "idea"},
		{repository + "git sparse-checkout set --sparse-index none; echo 2 >>top", "git reset --hard", "top"},
		// no commit yet
		{"git init -q; echo 1 >added; git add added; echo 1 >other", "git reset --hard", "added"},
		// a merge in progress
		{
			repository + `git switch -qc other; echo a >top; git commit -qam a; git switch -q main; echo b >top
			git commit -qam b; git merge -q other || echo solved >top`, "git merge --abort", "top",
		},
		// worktrees
		{repository + "git worktree add -q ../tree; echo 2 >>../tree/top", "git -C ../tree reset --hard", "~/tree/top"},
		{
			repository + "git worktree add -q ../tree; echo 2 >>../tree/top; echo 1 >../tree/ignored",
			"git worktree remove -f ../tree && git worktree add ../tree", "~/tree/ignored ~/tree/top",
		},
		// submodules
		{repository + submodule, "git reset --hard", ""},
		{repository + submodule, "git reset --hard --recurse-submodules", "lib/code"},
		{repository + submodule + "git config submodule.recurse true", "git reset --hard", "lib/code"},
		{repository + submodule + "echo 2 >>top", "git submodule update --force", "lib/code"},
		{repository + submodule, "git submodule foreach git clean -fd", "lib/new"},
		{repository + submodule, "git submodule deinit -f lib && git submodule update --init", "lib/code lib/new"},
		{repository + submodule, "cd lib && git checkout .", "lib/code"},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			m.sh(c.setup)
			everything, files := m.snapshot(), m.snapshot(".git")
			saved := m.save(m.commands(c.command)...)
			m.wantSaved(saved, c.saved)
			m.wantNote(saved, "")
			if !maps.Equal(m.snapshot(), everything) {
				t.Error("saving changed the repository")
			}
			m.sh(c.command)
			if saved.ID != "" {
				m.restore(saved.ID)
			}
			if lost := missingFrom(m.snapshot(".git"), files); len(lost) > 0 {
				t.Errorf("lost %q", lost)
			}
		})
	}
}

const forget = "git reflog expire --expire-unreachable=now HEAD; git gc -q --prune=now"

func TestStashesAndBranchesOutliveGarbageCollection(t *testing.T) {
	for _, c := range []struct{ setup, command, saved string }{
		{twoStashes, "git stash clear", "stash:first stash:second"},
		{twoStashes, "git stash drop", "stash:second"},
		{twoStashes, "git stash drop -q 'stash@{1}'", "stash:first"},
		{twoStashes, "git stash drop && git stash drop", "stash:first stash:second"},
		{twoStashes, "git stash pop && git reset --hard", "stash:second"},
		{ideaBranch, "git branch -D idea", "branch:idea"},
		{ideaBranch, "git branch --delete --force '@{-1}'", "branch:idea"},
		{ideaBranch, "git update-ref -d refs/heads/idea", "branch:idea"},
		{ideaBranch + "git switch -q idea", "git switch main && git branch -D idea", "branch:idea"},
		{ideaBranch + "git branch twin idea", "git branch -D idea && git branch -D twin", "branch:idea branch:twin"},
		{ideaBranch + "git worktree add -q ../tree", "git -C ../tree branch -D idea", "branch:idea"},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			m.sh(repository + c.setup)
			const state = "git stash list --format='%H %gs' | sort; git for-each-ref refs/heads; git fsck --no-dangling"
			before := m.sh(state)
			saved := m.save(m.commands(c.command)...)
			m.wantSaved(saved, c.saved)
			m.sh(c.command + ";" + forget)
			m.restore(saved.ID)
			if now := m.sh(state); now != before {
				t.Errorf("got\n%swant\n%s", now, before)
			}
			if again := m.restore(saved.ID); len(again.Changes) > 0 {
				t.Errorf("a second restore changed %+v", again.Changes)
			}
		})
	}
}

func TestACheckoutOfAnUnknownNameAfterAPopSavesTheStash(t *testing.T) {
	m := newMachine(t)
	m.sh(repository + twoStashes)
	saved := m.save(m.commands(`git stash pop && git checkout "$BRANCH"`)...)
	m.wantSaved(saved, "stash:second")
	m.wantNote(saved, nameUnknown)
}

func TestABranchThatIsMadeAnewIsSaved(t *testing.T) {
	m := newMachine(t)
	m.sh(repository + ideaBranch + daysWork)
	for _, command := range []string{"branch -f idea main", "checkout -B idea", "switch --force-create idea"} {
		m.wantSaved(m.save(m.commands("git "+command)...), "branch:idea")
	}
	m.wantSaved(m.save(m.commands("git checkout -B other idea")...), "")
}

func TestABranchWhoseNameIsTakenGetsAnother(t *testing.T) {
	m := newMachine(t)
	m.sh(repository + ideaBranch)
	id := m.save(m.commands("git branch -D idea")...).ID
	m.sh("git branch -D idea; git branch idea")
	m.restore(id, "idea")
	if got := m.sh("git log -1 --format=%s idea --; git log -1 --format=%s idea-" + id); got != "start\nidea\n" {
		t.Errorf("the branches are at %q", got)
	}
}

func TestAStagedVersionComesBackAsAnObject(t *testing.T) {
	m := newMachine(t)
	m.sh(repository + "echo staged >top; git add top; echo working >top")
	object := m.sh("git rev-parse :top")
	id := m.save(m.commands("git reset --hard")...).ID
	m.sh("git reset --hard;" + forget)
	m.restore(id)
	if got := m.sh("cat top; git show " + object); got != "working\nstaged\n" {
		t.Errorf("got %q", got)
	}
}

func TestAReferenceIsNotRestoredThroughALink(t *testing.T) {
	m := newMachine(t)
	m.sh(repository + twoStashes)
	id := m.save(m.commands("git stash clear")...).ID
	m.sh("git stash clear; : >../other; ln -s ~/other .git/logs/refs/stash")
	result, err := m.store.Restore(id, Selection{})
	must(t, err)
	if !strings.Contains(skippedIn(result), "link") {
		t.Errorf("reported %+v", result.Changes)
	}
	m.wantFile("../other", "")
}

func TestNothingThatAConfigNamesIsRun(t *testing.T) {
	m := newMachine(t)
	t.Setenv("HOME", m.home)
	m.sh(repository + submodule + ideaBranch + twoStashes + daysWork)
	m.write("../mark", "#!/bin/sh\necho \"$0 $*\" >>"+m.home+"/ran\ncat\n")
	m.sh(`chmod +x ~/mark; mkdir ~/hooks
		for hook in reference-transaction post-index-change pre-auto-gc; do cp ~/mark ~/hooks/$hook; done
		for key in core.fsmonitor core.pager core.sshCommand core.alternateRefsCommand gpg.program diff.external \
			filter.a.clean filter.a.smudge filter.b.process diff.a.textconv diff.a.command; do
			git config -f ~/included $key ~/mark
		done
		git config -f ~/included core.hooksPath ~/hooks
		git config -f ~/included log.showSignature true
		printf '* filter=a diff=a\nsame filter=b\n' | tee .gitattributes lib/.gitattributes >.git/info/attributes
		echo 1 >lib/code; touch -t 202001010000 lib/code
		git config extensions.worktreeConfig true
		for scope in --global --worktree --local; do git config $scope include.path ~/included; done
		git -C lib config include.path ~/included`)
	const script = "git reset --hard --recurse-submodules idea && git clean -fdx && " +
		"git stash clear && git branch -D idea"
	id := m.save(m.commands(script)...).ID
	m.sh("rm .git/refs/stash .git/logs/refs/stash .git/refs/heads/idea top")
	m.restore(id)
	if ran, err := os.ReadFile(m.home + "/ran"); err == nil {
		t.Fatalf("ran %s", ran)
	}
	m.sh("git status </dev/null || true; test -e ~/ran") // Git itself does run them.
}

func TestAPartialCloneFetchesNothing(t *testing.T) {
	m := newMachine(t)
	m.sh(repository + ideaBranch + `git config uploadpack.allowFilter true
		git clone -q --filter=tree:0 file://$PWD ../clone; cd ../clone; echo 2 >>top
		git config protocol.file.allow always; git config remote.origin.uploadpack "touch $HOME/ran; git-upload-pack"`)
	saved, err := m.trySave(m.commands("git -C ../clone reset --hard origin/idea")...)
	if err == nil {
		m.wantSaved(saved, "~/clone/top")
	}
	m.sh("test ! -e ~/ran; git -C ../clone reset -q --hard origin/idea; test -e ~/ran")
}

func TestGitWhereNothingCanBeSaved(t *testing.T) {
	m := newMachine(t)
	m.wantNote(m.save(m.commands("git reset --hard")...), git.ErrNoRepository.Error())
	m.wantNote(m.save(m.commands("git -C missing reset --hard")...), git.ErrNoRepository.Error())
	m.wantNote(m.save(m.commands("git -C /var/tmp/x reset --hard")...), inTemp)
	m.sh(repository + ideaBranch + daysWork)
	for _, command := range []string{
		"git -C $X reset --hard", "git checkout -- $X", "git branch -D $X", "git branch | xargs git branch -D",
		"rm -r backup-$(date +%F)",
	} {
		saved := m.save(m.commands(command)...)
		m.wantSaved(saved, "")
		m.wantNote(saved, nameUnknown)
	}
	m.wantSaved(m.save(m.commands("git reset --hard $X")...), changes)

	m.limits.MaxBytes = 100
	_, err := m.trySave(m.commands("git branch -D idea")...)
	wantUnsaved(t, err, ErrTooLarge, m.commands("git branch -D idea")[0])

	m.write(".git/index", "damaged")
	_, err = m.trySave(m.commands("git reset --hard")...)
	wantUnsaved(t, err, nil, m.commands("git reset --hard")[0])
}

func TestWithoutGitOnThePath(t *testing.T) {
	m := newMachine(t)
	m.sh(repository + daysWork)
	t.Setenv("PATH", m.home)
	m.wantSaved(m.save(m.removes("top")), "top")
	m.wantNote(m.save(m.commands("git -C .. reset --hard")...), git.ErrNoRepository.Error())
	_, err := m.trySave(m.commands("git reset --hard")...)
	if err == nil || !strings.Contains(err.Error(), "git is not on the PATH") {
		t.Errorf("got %v", err)
	}
}

func TestAToolThatDiscardsWork(t *testing.T) {
	m := newMachine(t)
	m.sh(repository + daysWork)
	reset := m.call("git_reset", wire.StringField("repo_path", m.project), wire.StringField("mode", "hard"))
	m.wantSaved(m.save(reset...), changes)
}
