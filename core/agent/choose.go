package agent

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// ParseNumbers reads "2" or "1,3", and reports whether the choice is of that form.
func ParseNumbers(choice string) (numbers []int, ok bool) {
	for word := range strings.SplitSeq(choice, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, n)
	}
	return numbers, true
}

// Choose returns the numbers of the options that a person names. Commas part several, if the prompt takes several.
func (p Prompt) Choose(choice string) (numbers []int, err error) {
	words := []string{choice}
	if _, numeric := ParseNumbers(choice); numeric || p.Multiple && len(p.labelled(choice, strings.EqualFold)) == 0 {
		words = strings.Split(choice, ",")
	}
	if len(words) > 1 && !p.Multiple {
		return nil, errors.New("this prompt takes one option")
	}
	for _, word := range words {
		n, err := p.named(strings.TrimSpace(word))
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, n)
	}
	return numbers, nil
}

// named takes a number, a label, or a start that only one label has.
func (p Prompt) named(word string) (number int, err error) {
	if n, err := strconv.Atoi(word); err == nil {
		if !slices.ContainsFunc(p.Options, func(o Option) bool { return o.Number == n }) {
			return 0, fmt.Errorf("the prompt has no option %d", n)
		}
		return n, nil
	}
	found := p.labelled(word, strings.EqualFold)
	whole := len(found) > 0
	if !whole && word != "" {
		found = p.labelled(strings.ToLower(word), func(label, start string) bool { return strings.HasPrefix(strings.ToLower(label), start) })
	}
	switch {
	case len(found) == 0:
		return 0, fmt.Errorf("no option is called %q", word)
	case len(found) > 1:
		return 0, fmt.Errorf("%q fits options %d and %d; give the number", word, found[0].Number, found[1].Number)
	case !whole && found[0].Effect == Widens:
		return 0, fmt.Errorf("%q is only the start of option %d, which may allow more than this step; give its number", word, found[0].Number)
	}
	return found[0].Number, nil
}

func (p Prompt) labelled(word string, fits func(label, word string) bool) []Option {
	return slices.DeleteFunc(slices.Clone(p.Options), func(o Option) bool { return !fits(o.Label, strings.TrimSpace(word)) })
}
