// Package assets holds perch's icons. The script draw makes every image here.
package assets

//go:generate ./draw

import (
	"embed"
	"strconv"

	"perch/core/agent"
)

// The linker leaves out the sets that a system does not use.
var (
	//go:embed panel
	panel embed.FS
	//go:embed template
	template embed.FS
	//go:embed windows
	windows embed.FS
	//go:embed marks
	marks embed.FS
	//go:embed app/perch-96.png
	app string
)

// Mood is the most pressing thing that the tray icon has to tell.
type Mood string

// The moods, from the least pressing.
const (
	Empty    Mood = "empty"
	Idle     Mood = "idle"
	Working  Mood = "working"
	Finished Mood = "finished"
	Waiting  Mood = "waiting"
)

// Icon is one look of the tray icon.
type Icon struct {
	Mood Mood
	// Count is how many agents need the person: one or more when Mood is Waiting.
	Count  int
	Paused bool
}

// PNG is the icon for a Linux panel. Each pixel is solid or clear, since the tray library discolours the others.
func (i Icon) PNG() []byte { return read(panel, "panel/"+i.name(i.badge())+".png") }

// ICO is the icon for the Windows taskbar.
func (i Icon) ICO() []byte { return read(windows, "windows/"+i.name(i.badge())+".ico") }

// Template is the black icon that macOS tints. It has no count, which stands beside it as text.
func (i Icon) Template() []byte { return read(template, "template/"+i.name("")+".png") }

func (i Icon) badge() string {
	switch {
	case i.Mood != Waiting:
		return ""
	case i.Count > 9:
		return "-many"
	default:
		return "-" + strconv.Itoa(i.Count)
	}
}

func (i Icon) name(badge string) string {
	if i.Paused {
		return string(i.Mood) + badge + "-paused"
	}
	return string(i.Mood) + badge
}

// Mark is the PNG that leads a row of the menu. A state from a newer perch gets the mark of Unknown.
func Mark(state agent.State) []byte {
	if png := read(marks, "marks/"+string(state)+".png"); png != nil {
		return png
	}
	return read(marks, "marks/unknown.png")
}

// App is the program's icon, as a PNG that suits a notification.
func App() []byte { return []byte(app) }

func read(set embed.FS, name string) []byte {
	image, _ := set.ReadFile(name) // A test reads every name.
	return image
}
