package tomlfile

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// The library keeps no line for the entries of an array of tables, so it is given one statement at a time.

// mostSteps bounds a statement's brackets and dots, which cost the library quadratic time.
const mostSteps = 2000

// statement is a heading, or a key with its value, and any comment after it.
type statement struct {
	line int
	text string
	// steps counts the brackets and dots outside its strings.
	steps int
}

// nextStatement takes the first statement of s: up to the first line break outside strings and brackets.
func nextStatement(s string, line int) statement {
	depth, steps := 0, 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '#':
			i += strings.IndexByte(s[i:], '\n') - 1
		case '"', '\'':
			i += quotedLength(s[i:]) - 1
		case '[', '{':
			depth, steps = depth+1, steps+1
		case ']', '}':
			depth--
		case '.':
			steps++
		case '\n':
			if depth <= 0 {
				return statement{line, s[:i+1], steps}
			}
		}
	}
	return statement{line, s, steps}
}

// quotedLength measures the string that s starts with. One that is not closed ends before its line does.
func quotedLength(s string) int {
	quote := s[:1]
	if strings.HasPrefix(s, strings.Repeat(quote, 3)) {
		quote = s[:3]
	}
	for i := len(quote); i < len(s); i++ {
		switch {
		case s[i] == '\n' && len(quote) == 1:
			return i
		case s[i] == '\\' && s[0] == '"' && !strings.HasPrefix(s[i+1:], "\n"):
			i++
		case strings.HasPrefix(s[i:], quote) && (len(quote) == 1 || !strings.HasPrefix(s[i+1:], quote)):
			return i + len(quote)
		}
	}
	return len(s)
}

// parse returns the statement's values, and the keys in it. What TOML forbids but can mean only one thing is mended.
func (s statement) parse() (map[string]any, []toml.Key, error) {
	if s.steps > mostSteps {
		return nil, nil, errors.New("this entry is too long or too deeply nested")
	}
	var values map[string]any
	meta, err := toml.Decode(s.text, &values)
	if err == nil {
		return values, meta.Keys(), nil
	}
	if mended, again := toml.Decode(mend(s.text), &values); again == nil {
		return values, mended.Keys(), nil
	}
	return nil, nil, err
}

// mend undoes a word processor's quotes and spaces, and quotes a bare True, yes or off.
func mend(s string) string {
	s = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "‘", "'", "’", "'", "\u00A0", " ").Replace(s)
	key, value, _ := strings.Cut(s, "=")
	if word, _, _ := strings.Cut(value, "#"); slices.Contains([]string{"true", "false", "yes", "no", "on", "off"}, fold(word)) {
		return key + "=" + strconv.Quote(fold(word))
	}
	return s
}

// explain gives the line of a statement's error, and its message with the likely cure.
func (s statement) explain(err error) (int, string) {
	failure, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return s.line, err.Error()
	}
	message := failure.Message
	switch {
	case regexp.MustCompile(`"[^"]*\\`).MatchString(s.text):
		message += `; put text with a backslash in single quotes, as in 'C:\Users'`
	case regexp.MustCompile(`^[^=]*=\s*\[?\s*[^\s"'\[{]`).MatchString(s.text):
		message += "; text goes in quotes"
	}
	// A bracket or a long string that is never closed takes in the lines after it, and the fault is where it opened.
	if strings.Count(s.text, "[") != strings.Count(s.text, "]") {
		return s.line, message + "; a bracket is not closed"
	}
	if strings.Contains(message, "EOF") {
		return s.line, message
	}
	return s.line + min(max(failure.Position.Line-1, 0), strings.Count(s.text, "\n")-1), message
}
