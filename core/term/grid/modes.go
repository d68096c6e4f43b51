package grid

// Modes is what a program has asked of its terminal's input and cursor.
type Modes struct {
	// CursorKeys and Keypad ask for the application forms of those keys.
	CursorKeys, Keypad bool
	Paste, Focus       bool
	Mouse              Tracking
	MouseSGR           bool
	// OtherKeys is xterm's modifyOtherKeys level, and Kitty the flags of kitty's keyboard protocol.
	OtherKeys, Kitty int
	// Synchronized says that the program is in the middle of drawing. It may never finish, so wait for it only briefly.
	Synchronized bool
	Alternate    bool
	HideCursor   bool
	// CursorShape is the parameter of DECSCUSR; zero is the terminal's own.
	CursorShape int
}

// Tracking is how much of the mouse is reported. Each includes those before it, and has its mode's number.
type Tracking int

// The kinds of tracking.
const (
	NoMouse Tracking = 0
	Clicks  Tracking = 1000
	Drags   Tracking = 1002
	Motion  Tracking = 1003
)

// The flags of kitty's keyboard protocol that are honoured. A program that asks is told of no others.
const (
	KittyDisambiguate = 1
	KittyAlternates   = 4
	KittyAllKeys      = 8
	kittyHonoured     = KittyDisambiguate | KittyAlternates | KittyAllKeys
)

// Modes returns those in force.
func (g *Grid) Modes() Modes {
	m := g.modes
	m.Kitty = int(g.keyboard()[0])
	m.Alternate = g.main != nil
	return m
}

// kittyStack has the flags in force first. A push loses the oldest.
type kittyStack [8]uint8

// keyboard returns the stack of the screen on show: each has its own.
func (g *Grid) keyboard() *kittyStack {
	if g.main != nil {
		return &g.kitty[1]
	}
	return &g.kitty[0]
}

func (s *kittyStack) change(prefix byte, n, how int) {
	switch flags := uint8(n & kittyHonoured); {
	case prefix == '>':
		copy(s[1:], s[:])
		s[0] = flags
	case prefix == '<':
		clear(s[copy(s[:], s[clamp(n, 1, len(s)):]):])
	case how == 2:
		s[0] |= flags
	case how == 3:
		s[0] &^= flags
	default:
		s[0] = flags
	}
}

const (
	modeInsert          = 4
	modeOrigin          = 6
	modeWrap            = 7
	modeShowCursor      = 25
	modeAlternateOld    = 47
	modeAlternate       = 1047
	modeSaveCursor      = 1048
	modeAlternateCursor = 1049
	modeGraphemes       = 2027
)

// flag returns the private modes that are only a switch, and whether setting the mode turns it off.
func (g *Grid) flag(mode int) (flag *bool, inverted bool) {
	switch mode {
	case 1:
		return &g.modes.CursorKeys, false
	case modeOrigin:
		return &g.origin, false
	case modeWrap:
		return &g.noWrap, true
	case modeShowCursor:
		return &g.modes.HideCursor, true
	case 66:
		return &g.modes.Keypad, false
	case 1004:
		return &g.modes.Focus, false
	case 1006:
		return &g.modes.MouseSGR, false
	case 2004:
		return &g.modes.Paste, false
	case 2026:
		return &g.modes.Synchronized, false
	}
	return nil, false
}

func (g *Grid) setMode(prefix byte, mode int, on bool) {
	if prefix == 0 && mode == modeInsert {
		g.insert = on
	}
	if prefix != '?' {
		return
	}
	if flag, inverted := g.flag(mode); flag != nil {
		*flag = on != inverted
	}
	switch mode {
	case modeOrigin:
		g.x = 0
		g.goToRow(0)
	case int(Clicks), int(Drags), int(Motion):
		g.modes.Mouse = NoMouse
		if on {
			g.modes.Mouse = Tracking(mode)
		}
	case modeSaveCursor:
		if on {
			g.saved = g.cursor
		} else {
			g.restore(g.saved)
		}
	case modeAlternateOld, modeAlternate, modeAlternateCursor:
		g.useAlternate(on, mode == modeAlternateCursor)
	}
}

// modeState is the answer to DECRQM.
func (g *Grid) modeState(prefix byte, mode int) int {
	const unknown, set, reset, alwaysSet = 0, 1, 2, 3
	var on bool
	switch flag, inverted := g.flag(mode); {
	case prefix == 0 && mode == modeInsert:
		on = g.insert
	case prefix != '?':
		return unknown
	case flag != nil:
		on = *flag != inverted
	case mode == int(Clicks) || mode == int(Drags) || mode == int(Motion):
		on = g.modes.Mouse == Tracking(mode)
	case mode == modeAlternateOld || mode == modeAlternate || mode == modeAlternateCursor:
		on = g.main != nil
	case mode == modeGraphemes:
		return alwaysSet
	default:
		return unknown
	}
	if on {
		return set
	}
	return reset
}

func (g *Grid) softReset() {
	g.cursor = cursor{x: g.x, y: g.y}
	g.saved = cursor{}
	g.link = 0
	g.top, g.bottom = 0, len(g.rows)-1
	g.insert = false
	g.noWrap = false
	g.modes.CursorKeys = false
	g.modes.Keypad = false
	g.modes.HideCursor = false
}
