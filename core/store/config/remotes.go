package config

import (
	"errors"
	"regexp"
	"strings"
	"unicode"

	"perch/core/store/tomlfile"
)

// Remote is another machine. It has either SSH or Command.
type Remote struct {
	Name string
	// SSH is a destination for ssh.
	SSH string
	// Command is followed by the command to run there.
	Command []string
	// AttachCommand, if set, stands in for Command where a terminal is needed.
	AttachCommand []string
}

func remotes(t *tomlfile.Table) []Remote {
	taken := map[string]bool{}
	return tomlfile.Each(t, "remote", func(t *tomlfile.Table) (r Remote) {
		if tomlfile.Require(t, "name", &r.Name, machineName) && taken[strings.ToLower(r.Name)] {
			t.Reject("an earlier remote is called " + r.Name + "; give this one another name")
		}
		taken[strings.ToLower(r.Name)] = true
		var ways int
		tomlfile.Set(t, "ssh", &r.SSH, counted(&ways, destination))
		tomlfile.Set(t, "command", &r.Command, counted(&ways, tomlfile.Command))
		tomlfile.Set(t, "attach_command", &r.AttachCommand, tomlfile.Command)
		switch {
		case ways != 1:
			t.Reject(`a remote needs either ssh = "HOST" or command = [...], and not both`)
		case r.SSH != "" && r.AttachCommand != nil:
			t.Reject("attach_command goes with command only")
		}
		return r
	})
}

// counted counts a key that is there, good or bad, so that one mistake is reported once.
func counted[T any](count *int, read tomlfile.Reader[T]) tomlfile.Reader[T] {
	return func(v tomlfile.Value) (T, error) {
		*count++
		return read(v)
	}
}

// machineName becomes part of ids, which are safe in a shell.
func machineName(v tomlfile.Value) (string, error) {
	name, err := tomlfile.Word(v)
	if err == nil && !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,31}$`).MatchString(name) {
		return "", errors.New("must be one word of at most 32 ASCII letters, digits, dots, dashes and underscores")
	}
	return name, err
}

func destination(v tomlfile.Value) (string, error) {
	host, err := tomlfile.Word(v)
	if err == nil && (strings.HasPrefix(host, "-") || strings.ContainsFunc(host, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })) {
		return "", errors.New("must be a host, such as me@box or ssh://box:2222; options belong in ~/.ssh/config")
	}
	return host, err
}
