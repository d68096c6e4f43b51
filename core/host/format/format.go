// Package format expands tmux's #{formats} and reads its #[styles].
package format

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

const (
	// maxDepth bounds an option that expands to itself.
	maxDepth = 10
	// maxBytes bounds the bytes that one expansion handles: an option that names itself ten times makes ten billion copies.
	maxBytes = 1 << 20
	tooLong  = "<the format expands to over 1 MB>"
)

// Scope is what a format is expanded in.
type Scope struct {
	// Lookup returns a variable's value, or "".
	Lookup func(name string) string
	// Drawn is for text that goes on to Draw: values are escaped, so that a title holds no style.
	Drawn bool
	depth int
	// left is what remains of maxBytes.
	left *int
}

// Expand replaces the variables in a format. What is not supported expands to a note that says so.
func (s Scope) Expand(format string) string {
	s.left = new(maxBytes)
	if expanded := s.expand(format); *s.left >= 0 {
		return expanded
	}
	return tooLong
}

// spend reports whether the expansion may handle that many more bytes.
func (s Scope) spend(bytes int64) bool {
	*s.left = int(max(int64(*s.left)-bytes, -1))
	return *s.left >= 0
}

func (s Scope) expand(format string) string {
	if !s.spend(int64(len(format))) {
		return ""
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(format, "#")
		out.WriteString(before)
		if !found || rest == "" {
			return out.String() + format[len(before):]
		}
		format = rest[1:]
		switch c := rest[0]; {
		case c == '{':
			var inside string
			inside, format = cut(format, "}")
			out.WriteString(s.replace(inside))
		case c == '(':
			_, format = cut(format, ")")
			out.WriteString("<#() is not supported>")
		case short(c) != "":
			out.WriteString(s.replace(short(c)))
		case c == ',' || c == '}' || c == '#' && !s.Drawn:
			out.WriteByte(c)
		default:
			out.WriteString("#" + rest[:1])
		}
	}
}

func short(letter byte) string {
	names := [...]string{"pane_id", "window_flags", "host", "window_index", "pane_index", "session_name", "pane_title", "window_name", "host_short"}
	if i := strings.IndexByte("DFHIPSTWh", letter); i >= 0 {
		return names[i]
	}
	return ""
}

// cut is strings.Cut at the first separator that is neither escaped nor inside a #{}.
func cut(text, separator string) (before, after string) {
	for i, depth := 0, 0; i < len(text); i++ {
		switch {
		case text[i] == '#' && i+1 < len(text) && strings.IndexByte("{},#:", text[i+1]) >= 0:
			i++
			if text[i] == '{' {
				depth++
			}
		case depth == 0 && text[i] == separator[0]:
			return text[:i], text[i+1:]
		case depth > 0 && text[i] == '}':
			depth--
		}
	}
	return text, ""
}

// True reports whether an expansion counts as true.
func True(value string) bool { return value != "" && value != "0" }

// Bool spells a truth as a variable does.
func Bool(truth bool) string {
	if truth {
		return "1"
	}
	return "0"
}

func (s Scope) value(name string) string {
	if strings.Contains(name, "#") {
		return s.expand(name)
	}
	if value := s.Lookup(name); s.spend(int64(len(value))) {
		return value
	}
	return ""
}

func (s Scope) replace(inside string) string {
	s.depth++
	if s.depth > maxDepth || *s.left < 0 {
		return ""
	}
	plain := s
	plain.Drawn = false
	if choices, conditional := strings.CutPrefix(inside, "?"); conditional {
		for {
			condition, rest := cut(choices, ",")
			if condition == choices {
				return s.expand(choices)
			}
			var then string
			then, choices = cut(rest, ",")
			if True(plain.value(condition)) {
				return s.expand(then)
			}
		}
	}
	modifiers, subject := cut(inside, ":")
	if modifiers == inside {
		modifiers = ""
		subject = inside
	}
	if truth, compares := plain.compare(modifiers, subject); compares {
		return Bool(truth)
	}
	switch modifiers {
	case "l":
		return subject
	case "E":
		return s.expand(s.Lookup(subject))
	case "T":
		return s.expand(Clock(s.Lookup(subject), time.Now()))
	}
	value := plain.value(subject)
	for modifier := range strings.SplitSeq(modifiers, ";") {
		value = s.modify(modifier, value)
		if !s.spend(int64(len(value))) {
			return ""
		}
	}
	if s.Drawn {
		return Escape(value)
	}
	return value
}

func (s Scope) compare(operator, operands string) (truth, compares bool) {
	left, right := cut(operands, ",")
	switch operator {
	case "!":
		return !True(s.expand(operands)), true
	case "||", "&&":
		truth = True(s.expand(left))
		if truth == (operator == "||") || left == operands {
			return truth, true
		}
		return s.compare(operator, right)
	case "==", "!=", "<", ">", "<=", ">=":
		order := strings.Compare(s.expand(left), s.expand(right))
		if operator == "!=" {
			return order != 0, true
		}
		return strings.Contains(operator, "<=>"[order+1:order+2]), true
	case "m":
		return Match(s.expand(left), s.expand(right)), true
	case "m/r":
		truth, _ = regexp.MatchString(s.expand(left), s.expand(right))
		return truth, true
	}
	return false, false
}

// Match reports whether text fits a shell pattern, in which * also matches a slash.
func Match(pattern, text string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00"))
	return matched
}

func (s Scope) modify(modifier, value string) string {
	number, err := strconv.Atoi(strings.TrimLeft(modifier, "=p/"))
	switch {
	case modifier == "":
		return value
	case modifier == "b":
		return path.Base(value)
	case modifier == "d":
		return path.Dir(value)
	case modifier == "n":
		return strconv.Itoa(len(value))
	case modifier == "q":
		return regexp.MustCompile("[|&;<>()$`\\\\\"'*?[# =%]").ReplaceAllString(value, `\$0`)
	case modifier == "t":
		seconds, _ := strconv.ParseInt(value, 10, 64)
		return time.Unix(seconds, 0).Format(time.ANSIC)
	case err == nil && modifier[0] == '=' && number < 0:
		return ansi.TruncateLeft(value, ansi.StringWidth(value)+number, "")
	case err == nil && modifier[0] == '=':
		return ansi.Truncate(value, number, "")
	case err == nil && modifier[0] == 'p' && number > -10000 && number < 10000:
		return fmt.Sprintf("%*s", -number, value)
	}
	if parts := strings.Split(modifier, "/"); len(parts) == 4 && parts[0] == "s" {
		// Every place in the value may match, so this is paid for beforehand.
		if !s.spend(int64(len(value)+1) * int64(len(parts[2]))) {
			return ""
		}
		if pattern, err := regexp.Compile(parts[1]); err == nil {
			return pattern.ReplaceAllString(value, regexp.MustCompile(`\\(\d)`).ReplaceAllString(strings.ReplaceAll(parts[2], "$", "$$"), "$${$1}"))
		}
	}
	return "<#{" + modifier + ":} is not supported>"
}

// Escape keeps text from being read as a format or a style.
func Escape(text string) string { return strings.ReplaceAll(text, "#", "##") }

// Clock replaces the common conversions of strftime.
func Clock(format string, now time.Time) string {
	const letters = "aAbBdeFHIlmMpRSTyYZz"
	layouts := [...]string{"Mon", "Monday", "Jan", "January", "02", "_2", time.DateOnly, "15", "03", "3", "01", "04", "PM", "15:04", "05", time.TimeOnly, "06", "2006", "MST", "-0700"}
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(format, "%")
		if rest == "" {
			return out.String() + format
		}
		out.WriteString(before)
		if i := strings.IndexByte(letters, rest[0]); i >= 0 {
			out.WriteString(now.Format(layouts[i]))
		} else {
			out.WriteString("%" + strings.TrimPrefix(rest[:1], "%"))
		}
		format = rest[1:]
	}
}
