package mux

import "slices"

// Variables is a multiplexer's part of the environment.
type Variables struct {
	// Markers tell a program that it runs in a pane, and would mislead one in any other terminal.
	Markers []string
	// Prefixes begin the names of more that the host leaves behind when it is started from a pane.
	Prefixes []string
	// Locators say where its servers are, so even a server that starts from a clean environment gets them.
	Locators []string
}

// Marker is a multiplexer whose variables must not follow a program out of its pane.
type Marker interface {
	Variables() Variables
}

// Variables returns those of all the multiplexers together.
func (set Set) Variables() (all Variables) {
	for _, m := range set {
		if marker, ok := m.(Marker); ok {
			own := marker.Variables()
			all.Markers = append(all.Markers, own.Markers...)
			all.Prefixes = append(all.Prefixes, own.Prefixes...)
			all.Locators = append(all.Locators, own.Locators...)
		}
	}
	return all
}

// OfPanes names the variables that describe a pane, with a * after each prefix.
func (v Variables) OfPanes() []string {
	names := slices.Clone(v.Markers)
	for _, prefix := range v.Prefixes {
		names = append(names, prefix+"*")
	}
	return names
}
