package harness

import "time"

// Pass is one call of Observe: what came in, and the report so far.
type Pass struct {
	News
	Report
}

// AgainBy asks for another call by then.
func (p *Pass) AgainBy(at time.Time) {
	if p.Again.IsZero() || at.Before(p.Again) {
		p.Again = at
	}
}

// Within reports whether a grace that began then still lasts, and if so asks for a call when it ends.
func (p *Pass) Within(grace time.Duration, began time.Time) bool {
	// A time far ahead comes from a clock that has since been set back.
	if age := p.Now.Sub(began); age >= grace || age < -time.Second {
		return false
	}
	p.AgainBy(began.Add(grace))
	return true
}
