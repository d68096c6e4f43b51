package harness

import (
	"slices"
	"strings"
	"unicode"

	"perch/core/sys/text"
)

// replyWords are those of a message that only agrees, declines, picks or urges on.
var replyWords = strings.Fields(`
	a again agreed ahead all alright and approve approved b both c can carry confirm confirmed continue cool correct d do don't done
	exactly fine first for go going good great is it it's just keep let's lgtm looks me n nah next nice no nope not now of ok okay on one
	option perfect please proceed resume retry right second so sounds stop sure thank thanks that that's the them then third this those thx to
	try ty with works y yea yeah yep yes you yup
	ja nein weiter danke bitte oui non merci sí si sim não vale sigue continúa continua gracias да нет продолжай
	是 是的 好 好的 可以 继续 不 はい いいえ 続けて 네 아니요 계속`)

// isRequest tells a message that says what to do from a bare reply, a shell command and a command that only sets something.
func isRequest(line string) bool {
	const leastCommandWords = 4
	fields := strings.Fields(line)
	if len(fields) == 0 || line[0] == '!' || line[0] == '<' {
		return false
	}
	if line[0] == '/' && strings.Count(fields[0], "/") == 1 {
		return len(fields) >= leastCommandWords && fields[0] != "/rename"
	}
	words := strings.FieldsFunc(text.Fold(line), func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
	return slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(replyWords, word) })
}

// RequestIn returns the first line of a message that says what to do, if any does. "Yes." may have the next task under it.
func RequestIn(message string) string {
	for line := range strings.Lines(message) {
		line = FirstLine(line)
		if isRequest(line) {
			return line
		}
		// The further lines of a command are no request either.
		if strings.IndexAny(line, "/!<") == 0 {
			break
		}
	}
	return ""
}
