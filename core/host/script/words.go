// Package script reads tmux's command language: its quoting, its command names and their flags.
package script

import (
	"errors"
	"strconv"
	"strings"
)

// Line is the words of one command. A { block } is one word, which holds the text inside it.
type Line []string

// FromArgs divides a program's arguments at each one that ends in a semicolon.
func FromArgs(args []string) []Line {
	var b builder
	for _, arg := range args {
		rest, ends := strings.CutSuffix(arg, ";")
		if kept, escaped := strings.CutSuffix(rest, `\`); ends && escaped {
			rest = kept + ";"
			ends = false
		}
		if rest != "" || !ends {
			b.line = append(b.line, rest)
		}
		if ends {
			b.endLine()
		}
	}
	b.endLine()
	return b.lines
}

// Parse divides text, as typed at the prompt. Env gives the values of $NAME, and of HOME for ~.
func Parse(text string, env func(string) string) ([]Line, error) {
	b := builder{rest: text, env: env}
	for b.rest != "" {
		switch b.rest[0] {
		case ' ', '\t', '\r':
			b.rest = b.rest[1:]
		case ';', '\n':
			b.rest = b.rest[1:]
			b.endLine()
		case '}':
			return nil, errors.New("syntax error: } closes nothing")
		default:
			if b.take("\\\n") || b.comment() {
				continue
			}
			word, err := b.word()
			if err != nil {
				return nil, err
			}
			b.line = append(b.line, word)
		}
	}
	b.endLine()
	return b.lines, nil
}

type builder struct {
	rest  string
	env   func(string) string
	line  Line
	lines []Line
}

func (b *builder) endLine() {
	if len(b.line) > 0 {
		b.lines = append(b.lines, b.line)
		b.line = nil
	}
}

func (b *builder) take(token string) (found bool) {
	b.rest, found = strings.CutPrefix(b.rest, token)
	return found
}

func (b *builder) comment() bool {
	if b.rest[0] != '#' || strings.HasPrefix(b.rest, "#{") {
		return false
	}
	comment, _, _ := strings.Cut(b.rest, "\n")
	b.rest = b.rest[len(comment):]
	return true
}

func (b *builder) word() (string, error) {
	if b.take("{") {
		return b.block()
	}
	var word strings.Builder
	if b.rest == "~" || strings.HasPrefix(b.rest, "~/") {
		b.take("~")
		word.WriteString(b.env("HOME"))
	}
	var quote byte
	for b.rest != "" {
		c := b.rest[0]
		if quote == 0 && strings.IndexByte(" \t\r\n;", c) >= 0 {
			break
		}
		switch {
		case c == '\\' && quote != '\'' && len(b.rest) > 1:
			word.WriteString(b.escape())
			continue
		case c == '$' && quote != '\'':
			word.WriteString(b.variable())
			continue
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		default:
			word.WriteByte(c)
		}
		b.rest = b.rest[1:]
	}
	if quote != 0 {
		return "", errors.New("syntax error: a quote is not closed")
	}
	return word.String(), nil
}

func (b *builder) escape() string {
	if b.take(`\e`) {
		return "\x1b"
	}
	if r, wide, rest, err := strconv.UnquoteChar(b.rest, 0); err == nil {
		b.rest = rest
		if wide {
			return string(r)
		}
		return string([]byte{byte(r)})
	}
	plain := b.rest[1:2]
	b.rest = b.rest[2:]
	return plain
}

// variable leaves $1 alone, which is a session's id.
func (b *builder) variable() string {
	b.take("$")
	if strings.HasPrefix(b.rest, "{") {
		if name, rest, closed := strings.Cut(b.rest[1:], "}"); closed {
			b.rest = rest
			return b.env(name)
		}
	}
	rest := strings.TrimLeft(b.rest, "_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")
	name := b.rest[:len(b.rest)-len(rest)]
	if name == "" || name[0] <= '9' {
		return "$"
	}
	b.rest = rest
	return b.env(name)
}

func (b *builder) block() (string, error) {
	var quote byte
	for i, depth := 0, 1; i < len(b.rest); i++ {
		switch c := b.rest[i]; {
		case c == '\\' && quote != '\'':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '{':
			depth++
		case c == '}':
			depth--
			if depth == 0 {
				inside := b.rest[:i]
				b.rest = b.rest[i+1:]
				return strings.TrimSpace(inside), nil
			}
		}
	}
	return "", errors.New("syntax error: a { is not closed")
}

// Quote spells a word so that Parse reads it back.
func Quote(word string) string {
	if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"#$';\{}~`, r) }) {
		return word
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "\n", `\n`).Replace(word) + `"`
}

// String spells a command so that Parse reads it back.
func (l Line) String() string {
	words := make([]string, len(l))
	for i, word := range l {
		words[i] = Quote(word)
	}
	return strings.Join(words, " ")
}
