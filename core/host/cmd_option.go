package host

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"perch/core/host/options"
	"perch/core/host/script"
)

func optionCommands() map[string]handler {
	return map[string]handler{
		"set-option":          {"aFgopqsuwt", ofNothing, setOption},
		"set-window-option":   {"aFgoqut", ofNothing, setOption},
		"show-options":        {"Agpqsvwt", ofNothing, showOptions},
		"show-window-options": {"gvt", ofNothing, showOptions},
		"set-environment":     {"Fgrut", ofNothing, setEnvironment},
		"show-environment":    {"gt", ofNothing, showEnvironment},
	}
}

func put(set *options.Set, name, value string) error {
	o, err := options.Find(name)
	if err != nil {
		return err
	}
	return set.Put(o, value)
}

// optionLevel is the level that the flags ask for.
func (c *cmdContext) optionLevel() options.Level {
	switch {
	case c.Has('s'):
		return options.Server
	case c.Has('w'), c.Has('p'), c.Name == "set-window-option", c.Name == "show-window-options":
		return options.Window
	}
	return options.Session
}

func (c *cmdContext) optionSet(at options.Level) (*options.Set, error) {
	if c.Has('g') || at == options.Server {
		return c.options, nil
	}
	switch err := c.resolveTarget(ofPane); {
	case err != nil:
		return nil, err
	case at == options.Session:
		return c.session.options, nil
	case c.Has('p'):
		return c.pane.options, nil
	}
	return c.window.options, nil
}

// option resolves the first argument. An option of tmux's has its own level, whatever the flags say.
func (c *cmdContext) option() (options.Option, *options.Set, error) {
	o, err := options.Find(c.Arg(0))
	if err != nil {
		return o, nil, err
	}
	if o.Name[0] == '@' {
		o.Level = c.optionLevel()
	}
	set, err := c.optionSet(o.Level)
	return o, set, err
}

func setOption(c *cmdContext) error {
	o, set, err := c.option()
	if err != nil {
		return c.unlessQuiet(err)
	}
	value := c.Arg(1)
	old := set.Text(o.Name)
	if c.Has('F') {
		value = c.expand(value, c.current())
	}
	switch _, own := set.Own(o.Name); {
	case c.Has('u'):
		set.Unset(o)
		return nil
	case c.Has('o') && own:
		return c.unlessQuiet(fmt.Errorf("already set: %s", o.Name))
	case len(c.Args) == 1 && old == "on":
		value = "off"
	case len(c.Args) == 1 && old == "off":
		value = "on"
	case len(c.Args) == 1:
		return errors.New("empty value")
	case c.Has('a'):
		value = old + o.Separator() + value
	}
	return set.Put(o, value)
}

func showOptions(c *cmdContext) error {
	if len(c.Args) > 0 {
		o, set, err := c.option()
		if err == nil {
			c.showOption(set, o.Name)
		}
		return c.unlessQuiet(err)
	}
	set, err := c.optionSet(c.optionLevel())
	if err != nil {
		return err
	}
	for _, name := range set.Names() {
		if o, _ := options.Find(name); o.Level == c.optionLevel() || name[0] == '@' {
			c.showOption(set, name)
		}
	}
	return nil
}

func (c *cmdContext) showOption(set *options.Set, name string) {
	switch _, own := set.Own(name); {
	case !own && !c.Has('A'):
	case c.Has('v'):
		c.println(set.Text(name))
	case own:
		c.println(name + " " + script.Quote(set.Text(name)))
	default:
		c.println(name + "* " + script.Quote(set.Text(name)))
	}
}

func (c *cmdContext) environment() (environment, error) {
	if c.Has('g') {
		return c.env, nil
	}
	if err := c.resolveTarget(ofSession); err != nil {
		return nil, err
	}
	return c.session.env, nil
}

func setEnvironment(c *cmdContext) error {
	env, err := c.environment()
	switch name := c.Arg(0); {
	case err != nil:
		return err
	case name == "" || slices.Contains([]byte(name), '='):
		return fmt.Errorf("%q is not the name of a variable", name)
	case c.Has('u'):
		delete(env, name)
	case c.Has('r'):
		env[name] = variable{removed: true}
	case len(c.Args) < 2:
		return errors.New("no value specified")
	case c.Has('F'):
		env[name] = variable{value: c.expand(c.Arg(1), c.current())}
	default:
		env[name] = variable{value: c.Arg(1)}
	}
	return nil
}

func showEnvironment(c *cmdContext) error {
	env, err := c.environment()
	if err != nil {
		return err
	}
	names := c.Args
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(env))
	}
	for _, name := range names {
		if v, known := env[name]; !known {
			return fmt.Errorf("unknown variable: %s", name)
		} else if v.removed {
			c.println("-" + name)
		} else {
			c.println(name + "=" + v.value)
		}
	}
	return nil
}
