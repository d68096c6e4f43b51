package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/act/steer"
)

func answerCommand() *cobra.Command {
	answer := steer.Answer{Dialogs: true}
	cmd := &cobra.Command{
		Use: "answer AGENT NUMBER[,NUMBER] --fingerprint F", Short: "Choose an option of the prompt that `perch prompt` showed",
		Example: `  perch answer api 1 --fingerprint 3f2a9c0d51e7b648
  perch answer api 4 --text "Use a temporary folder" --fingerprint 3f2a9c0d51e7b648`,
		Args: takes("AGENT", "NUMBER"), ValidArgsFunction: completeAgent,
		RunE: withApp(func(a *app, args []string) (err error) {
			if answer.Numbers, err = parseNumbers(args[1]); err != nil {
				return usageError{err}
			}
			if answer.Fingerprint == "" {
				return usageError{errors.New("answer needs --fingerprint, which `perch prompt` prints")}
			}
			list, target, err := a.resolve(args[0], act.ResolveWhole)
			if err != nil {
				return err
			}
			done, err := a.steerer().Answer(a.ctx, list, target, answer)
			if err != nil {
				return cannot("answer", target, err)
			}
			fmt.Fprintf(a.out, "Answered %s: %s\n", target.Name, strings.Join(done.Labels, ", "))
			if done.Next != nil {
				fmt.Fprint(a.out, "\nIts next question:\n")
				printPrompt(a.out, target, *done.Next)
			} else {
				a.catchUp(target)
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&answer.Fingerprint, "fingerprint", "", "the one that 'perch prompt' printed")
	cmd.Flags().StringVar(&answer.Text, "text", "", "a free answer, or the reason for a refusal")
	return cmd
}

func parseNumbers(list string) ([]int, error) {
	var numbers []int
	for word := range strings.SplitSeq(list, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || n < 1 {
			return nil, fmt.Errorf("%q is not an option's number; write it like 2, or 1,3 for several", list)
		}
		numbers = append(numbers, n)
	}
	return numbers, nil
}
