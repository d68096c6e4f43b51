package script

import (
	_ "embed" // for the list of commands
	"fmt"
	"math"
	"strings"
	"sync"
)

// listing is what `tmux list-commands` prints in 3.6.
//
//go:embed commands.txt
var listing string

// Spec is how a command is called.
type Spec struct {
	Name, Alias, Usage string
	switches, valued   string
	least, most        int
}

// Specs returns every command of tmux, in alphabetical order.
var Specs = sync.OnceValue(func() (specs []Spec) {
	for line := range strings.Lines(listing) {
		specs = append(specs, specOf(strings.Fields(line)))
	}
	return specs
})

func specOf(words []string) Spec {
	s := Spec{Name: words[0]}
	words = words[1:]
	if len(words) > 0 && words[0][0] == '(' {
		s.Alias = strings.Trim(words[0], "()")
		words = words[1:]
	}
	s.Usage = strings.Join(words, " ")
	for i := 0; i < len(words); i++ {
		switch flags, isFlag := strings.CutPrefix(words[i], "[-"); {
		case isFlag && strings.HasSuffix(flags, "]"):
			s.switches += strings.TrimSuffix(flags, "]")
		case isFlag:
			s.valued += flags
			i++
		case strings.HasPrefix(words[i], "..."):
			s.most = math.MaxInt
		case words[i][0] == '[':
			s.most++
		default:
			s.least++
			s.most++
		}
	}
	// Where the usage says less than tmux 3.6 takes.
	switch s.Name {
	case "split-window":
		s.valued += "p"
	case "unbind-key":
		s.least = 0
	}
	return s
}

// Find returns the command with a name, an alias, or a start that no other name has.
func Find(name string) (Spec, error) {
	if name == "split-pane" || name == "splitp" {
		name = "split-window"
	}
	var found Spec
	var names []string
	for _, s := range Specs() {
		if name != "" && (s.Name == name || s.Alias == name) {
			return s, nil
		}
		if name != "" && strings.HasPrefix(s.Name, name) {
			found = s
			names = append(names, s.Name)
		}
	}
	switch len(names) {
	case 0:
		return found, fmt.Errorf("unknown command: %s", name)
	case 1:
		return found, nil
	}
	return found, fmt.Errorf("ambiguous command: %s, could be: %s", name, strings.Join(names, ", "))
}

// Command is a line with its name and flags understood.
type Command struct {
	Name string
	// Flags holds the values of each flag given, which are empty for a switch.
	Flags map[byte][]string
	Args  []string
}

// Has reports whether a flag was given.
func (c Command) Has(flag byte) bool { return len(c.Flags[flag]) > 0 }

// Get returns a flag's last value, or "".
func (c Command) Get(flag byte) string {
	if values := c.Flags[flag]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Arg returns an argument, or "".
func (c Command) Arg(i int) string {
	if i < len(c.Args) {
		return c.Args[i]
	}
	return ""
}

// Read takes the words that follow the command's name.
func (s Spec) Read(words []string) (Command, error) {
	c := Command{Name: s.Name, Flags: map[byte][]string{}}
	misuse := func(problem string) (Command, error) {
		return c, fmt.Errorf("%s: %s; usage: %s %s", s.Name, problem, s.Name, s.Usage)
	}
	for len(words) > 0 && len(words[0]) > 1 && words[0][0] == '-' {
		flags := words[0][1:]
		words = words[1:]
		if flags == "-" {
			break
		}
		for flags != "" {
			flag := flags[0]
			value := ""
			flags = flags[1:]
			switch {
			case strings.IndexByte(s.valued, flag) < 0:
				if strings.IndexByte(s.switches, flag) < 0 {
					return misuse(fmt.Sprintf("unknown flag -%c", flag))
				}
			case flags != "":
				value = flags
				flags = ""
			case len(words) == 0:
				return misuse(fmt.Sprintf("-%c expects an argument", flag))
			default:
				value = words[0]
				words = words[1:]
			}
			c.Flags[flag] = append(c.Flags[flag], value)
		}
	}
	c.Args = words
	if len(words) < s.least {
		return misuse("too few arguments")
	}
	if len(words) > s.most {
		return misuse("too many arguments")
	}
	return c, nil
}
