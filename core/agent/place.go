package agent

// Place is where an agent runs, which decides its door.
type Place struct {
	Kind PlaceKind `json:"kind"`
	// Target is for people to read. A door finds the pane afresh and never parses it.
	Target string `json:"target,omitempty"`
}

// PlaceKind is a multiplexer's name, or one of the kinds below.
type PlaceKind string

const (
	// PlaceBackground is a job with no terminal of its own.
	PlaceBackground PlaceKind = "background"
	// PlaceTerminal is a terminal with no multiplexer.
	PlaceTerminal PlaceKind = "terminal"
	// PlaceApp is an editor or a desktop app.
	PlaceApp PlaceKind = "app"
	// PlaceHeadless is a scripted run: no door and no alerts.
	PlaceHeadless PlaceKind = "headless"
)

func (p Place) String() string {
	if p.Target == "" {
		return string(p.Kind)
	}
	return string(p.Kind) + " " + p.Target
}
