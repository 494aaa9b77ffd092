package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"
)

// onTerminal reports whether a person can be asked: input and output are both a terminal.
func onTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// keyboard is shared by all prompts, so that none swallows what was typed ahead for the next.
var keyboard = bufio.NewReader(os.Stdin)

// prompt prints a question and returns the line typed in answer.
func prompt(question string) (string, error) {
	fmt.Print(question, " ")
	line, err := keyboard.ReadString('\n')
	if err != nil {
		fmt.Println()
		return "", fmt.Errorf("no answer: %w", err)
	}
	return strings.TrimSpace(line), nil
}

// confirm asks a question that only a typed yes answers. It serves commands that have a --yes flag.
func confirm(question string) (bool, error) {
	if !onTerminal() {
		return false, errors.New("there is no terminal to ask on; pass --yes to go ahead")
	}
	answer, err := prompt(question + " [y/N]")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"), err
}

// confirmOrCancel returns errCanceled unless yes is set or the user agrees.
func confirmOrCancel(yes bool, question string) error {
	if yes {
		return nil
	}
	if agreed, err := confirm(question); !agreed {
		return cmp.Or(err, errCanceled)
	}
	return nil
}

// chooseCall returns the number of a call, or 0 for none.
func chooseCall(count int) (int, error) {
	question := fmt.Sprintf("Allow which call? [1-%d, or Enter for none]", count)
	if count == 1 {
		question = "Allow this call? [y/N]"
	}
	for {
		answer, err := prompt(question)
		if err != nil {
			return 0, err
		}
		answer = strings.ToLower(answer)
		switch n, _ := strconv.Atoi(answer); {
		case answer == "", answer == "n", answer == "no":
			return 0, nil
		case count == 1 && (answer == "y" || answer == "yes"):
			return 1, nil
		case 1 <= n && n <= count:
			return n, nil
		}
	}
}
