package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var shellWord = regexp.MustCompile(`'[^']*'|"[^"]*"|[^\s()]+`)

// argumentsIn returns what a line of an example passes to a program, if it runs that program.
func argumentsIn(line, program string) (args []string, runs bool) {
	_, rest, runs := strings.Cut(strings.ReplaceAll(line, "(", " ")+" ", " "+program+" ")
	for _, word := range shellWord.FindAllString(rest, -1) {
		if slices.Contains([]string{">", ">>", "<", "&&", "#"}, word) {
			break
		}
		args = append(args, strings.Trim(word, `'"`))
	}
	return args, runs
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	for i, root := range programs() {
		for _, cmd := range append(descendants(root), root) {
			shown := false
			for line := range strings.SplitSeq(strings.ReplaceAll(cmd.Example, " | ", "\n "), "\n") {
				args, runs := argumentsIn(line, root.CommandPath())
				if !runs {
					continue
				}
				// A new tree, since flags remember their values.
				found, err := parse(programs()[i], args)
				if err != nil {
					t.Errorf("%s: %v", line, err)
				}
				shown = shown || strings.HasPrefix(found.CommandPath(), cmd.CommandPath())
			}
			if !shown || !strings.Contains(cmd.UsageString(), cmd.Example) {
				t.Errorf("the help of %s shows no example of it", cmd.CommandPath())
			}
		}
	}
}

func parse(root *cobra.Command, args []string) (*cobra.Command, error) {
	cmd, rest, err := root.Find(args)
	if err != nil {
		return root, err
	}
	if err := cmd.ParseFlags(rest); err != nil {
		return cmd, err
	}
	return cmd, cmd.ValidateArgs(cmd.Flags().Args())
}
