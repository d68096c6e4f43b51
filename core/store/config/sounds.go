package config

import (
	"maps"
	"slices"
	"strings"

	"perch/core/store/tomlfile"
)

// Alert is a kind of alert, by its key under [sounds].
type Alert string

// The kinds of alert.
const (
	AlertWaiting  Alert = "waiting"
	AlertFailed   Alert = "failed"
	AlertLost     Alert = "lost"
	AlertAsks     Alert = "asks"
	AlertReminder Alert = "reminder"
	AlertDone     Alert = "done"
	AlertOverlap  Alert = "overlap"
	AlertQuota    Alert = "quota"
)

// Sound is the system's name for one, or the path of a file.
type Sound string

// The sounds that need no name.
const (
	NoSound      Sound = ""
	DefaultSound Sound = "default"
)

var defaultSounds = map[Alert]Sound{
	AlertWaiting: DefaultSound, AlertFailed: DefaultSound, AlertLost: DefaultSound, AlertAsks: DefaultSound, AlertReminder: DefaultSound,
	AlertDone: NoSound, AlertOverlap: NoSound, AlertQuota: NoSound,
}

// SoundOf returns the sound of a kind of alert.
func (n Notify) SoundOf(alert Alert) Sound {
	if !n.Sound {
		return NoSound
	}
	if chosen, ok := n.Sounds[alert]; ok {
		return chosen
	}
	return defaultSounds[alert]
}

func sounds(t *tomlfile.Table) map[Alert]Sound {
	chosen := map[Alert]Sound{}
	for _, alert := range slices.Sorted(maps.Keys(defaultSounds)) {
		var s Sound
		if tomlfile.Set(t, string(alert), &s, sound) {
			chosen[alert] = s
		}
	}
	if len(chosen) == 0 {
		return nil
	}
	return chosen
}

func sound(v tomlfile.Value) (Sound, error) {
	on, notBool := tomlfile.Bool(v)
	name, err := tomlfile.Word(v)
	switch {
	case on:
		return DefaultSound, nil
	case notBool == nil, strings.EqualFold(name, "none"):
		return NoSound, nil
	case strings.Contains(name, "/"):
		name, err = tomlfile.FullPath(v)
	}
	return Sound(name), err
}
