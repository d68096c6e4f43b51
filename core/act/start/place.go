package start

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/mux"
)

// Readiness says whether a multiplexer can take a new agent.
type Readiness struct {
	Kind   agent.PlaceKind `json:"kind"`
	Ready  bool            `json:"ready"`
	Reason string          `json:"reason,omitempty"`
}

// Places returns the readiness of each multiplexer. It starts nothing.
func (l Launcher) Places(ctx context.Context) []Readiness {
	places := make([]Readiness, len(l.Openers))
	for i, opener := range l.Openers {
		places[i] = Readiness{Kind: opener.Kind(), Ready: true}
		if err := opener.Ready(ctx, l.unmarked()); err != nil {
			places[i].Ready, places[i].Reason = false, err.Error()
		}
	}
	return places
}

// place returns no opener for the background.
func (l Launcher) place(ctx context.Context, starter harness.Starter, r Request) (mux.Opener, error) {
	wanted := agent.PlaceKind(strings.ToLower(string(r.Place)))
	var kinds []string
	var reasons []error
	for _, opener := range l.Openers {
		kinds = append(kinds, string(opener.Kind()))
		if wanted != "" && wanted != opener.Kind() {
			continue
		}
		err := opener.Ready(ctx, l.unmarked())
		if err == nil || wanted != "" {
			return opener, err
		}
		reasons = append(reasons, err)
	}
	if wanted != "" && wanted != agent.PlaceBackground {
		return nil, Invalid(fmt.Sprintf("%.40q is no place to launch in; the places are %s and background", r.Place, strings.Join(kinds, ", ")))
	}
	if err := fitForBackground(starter, r); err != nil {
		return nil, errors.Join(append(reasons, err)...)
	}
	return nil, nil
}

func fitForBackground(starter harness.Starter, r Request) error {
	switch _, can := starter.(harness.JobStarter); {
	case !can:
		return Invalid(starter.Name() + " has no background jobs; launch it in a multiplexer")
	case len(r.Env) > 0 || r.CleanEnv:
		return Invalid("a background job takes the environment of the service that runs it, so --env and --clean-env need a multiplexer")
	case r.Confirm:
		return Invalid("a background job shows no trust dialog, so --confirm needs a multiplexer")
	}
	return nil
}
