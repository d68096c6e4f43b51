package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/act/steer"
	"perch/core/agent"
)

func sendCommand() *cobra.Command {
	var message steer.Message
	cmd := &cobra.Command{
		Use: "send AGENT TEXT", Short: "Send an agent a message; TEXT may be - for standard input",
		Example: `  perch send api "Run the tests again"
  perch send api - < review.md
  perch send api --raw /compact`,
		Args: takes("AGENT", "TEXT"), ValidArgsFunction: completeAgent,
	}
	cmd.RunE = withApp(func(a *app, args []string) (err error) {
		if message.Text = args[1]; message.Text == "-" {
			if message.Text, err = readText(a.ctx, cmd.InOrStdin(), agent.MaxText); err != nil {
				return err
			}
		}
		list, target, err := a.resolve(args[0], act.ResolveWhole)
		if err != nil {
			return err
		}
		queued, err := a.steerer().Send(a.ctx, list, target, message)
		switch {
		case err != nil:
			return cannot("send to", target, err)
		case queued:
			fmt.Fprintf(a.out, "Queued for %s, which is working.\n", target.Name)
		default:
			fmt.Fprintf(a.out, "Sent to %s.\n", target.Name)
			a.catchUp(target)
		}
		return nil
	})
	cmd.Flags().BoolVar(&message.Raw, "raw", false, "let the agent's program run it as a /command or a !command")
	return cmd
}

// readText stops one byte past the limit, so endless input is refused too. Ctrl-C ends the wait for a terminal.
func readText(ctx context.Context, in io.Reader, limit int64) (string, error) {
	var text []byte
	read := make(chan error, 1)
	go func() {
		var err error
		text, err = io.ReadAll(io.LimitReader(in, limit+1))
		read <- err
	}()
	select {
	case err := <-read:
		return string(text), err
	case <-ctx.Done():
		return "", errInterrupted
	}
}
