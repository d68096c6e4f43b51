package agent

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnOptionIsChosenByItsNumberOrByALabelThatLeavesNoDoubt(t *testing.T) {
	approval := Prompt{Options: []Option{
		{Number: 1, Label: "Yes", Effect: Allows}, {Number: 2, Label: "Yes, and always"}, {Number: 3, Label: "No, and say why", Effect: Denies},
	}}
	checks := Prompt{Multiple: true, Options: []Option{
		{Number: 1, Label: "Lint", Effect: Answers}, {Number: 2, Label: "Vet, twice", Effect: Answers}, {Number: 3, Label: "Race", Effect: Answers},
	}}
	for _, c := range []struct {
		prompt       Prompt
		choice, want string
	}{
		{approval, " yes ", "[1]"}, {approval, "Yes, and always", "[2]"}, {approval, "no", "[3]"}, {approval, "2", "[2]"},
		{approval, "y", "fits options 1 and 2"}, {approval, "yes,", "only the start"}, {approval, "", "no option is called"},
		{approval, "1111", "no option 1111"}, {approval, "1,2", "one option"},
		{checks, "lint, 3", "[1 3]"}, {checks, "vet, twice", "[2]"}, {checks, "lint,", "no option is called"},
	} {
		if got := fmt.Sprint(c.prompt.Choose(c.choice)); !strings.Contains(got, c.want) {
			t.Errorf("%q: got %s, want %s", c.choice, got, c.want)
		}
	}
}
