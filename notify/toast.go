package notify

import (
	"encoding/xml"
	"strings"
)

// toastXML is the document for a Windows toast.
func toastXML(p post) string {
	var doc strings.Builder
	escaped := func(before, text, after string) {
		doc.WriteString(before)
		_ = xml.EscapeText(&doc, []byte(text)) // A Builder never fails.
		doc.WriteString(after)
	}
	doc.WriteString(`<toast`)
	if p.opens != "" {
		escaped(` activationType="protocol" launch="`, link(p.opens), `"`)
	}
	if p.lasting() {
		doc.WriteString(` duration="long"`)
	}
	doc.WriteString(`><visual><binding template="ToastGeneric">`)
	escaped(`<text>`, p.title, `</text>`)
	escaped(`<text>`, p.body, `</text>`)
	doc.WriteString(`</binding></visual>`)
	if !p.sound {
		doc.WriteString(`<audio silent="true"/>`)
	}
	doc.WriteString(`</toast>`)
	return doc.String()
}
