package assets

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"testing"

	"perch/core/agent"
)

func icons() []Icon {
	var all []Icon
	for _, paused := range []bool{false, true} {
		for _, mood := range []Mood{Empty, Idle, Working, Finished} {
			all = append(all, Icon{Mood: mood, Paused: paused})
		}
		for count := 1; count <= 10; count++ {
			all = append(all, Icon{Mood: Waiting, Count: count, Paused: paused})
		}
	}
	return all
}

// silhouette is the alpha of each pixel.
func silhouette(t *testing.T, name string, data []byte) []byte {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	var alphas []byte
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			_, _, _, alpha := picture.At(x, y).RGBA()
			alphas = append(alphas, byte(alpha>>8))
		}
	}
	return alphas
}

func TestEveryIconExistsInEveryFormat(t *testing.T) {
	for _, icon := range icons() {
		name := fmt.Sprint(icon)
		silhouette(t, name, icon.Template())
		if len(bytes.Trim(silhouette(t, name, icon.PNG()), "\x00\xff")) > 0 {
			t.Errorf("%s has part-transparent pixels", name)
		}
		if !bytes.HasPrefix(icon.ICO(), []byte{0, 0, 1, 0}) {
			t.Errorf("%s has no ICO", name)
		}
	}
}

func TestStatesDifferInShape(t *testing.T) {
	shapes := map[string]string{}
	add := func(name string, data []byte) {
		shape := string(silhouette(t, name, data))
		if twin, ok := shapes[shape]; ok {
			t.Errorf("%s has the shape of %s", name, twin)
		}
		shapes[shape] = name
	}
	for _, icon := range icons() {
		if icon.Count <= 1 {
			add(fmt.Sprint("panel ", icon), icon.PNG())
			add(fmt.Sprint("template ", icon), icon.Template())
		}
	}
}

func TestTheAppIconHasThePixelLayoutThatNotificationsSend(t *testing.T) {
	picture, err := png.Decode(bytes.NewReader(App()))
	if _, ok := picture.(*image.NRGBA); !ok || picture.Bounds().Dx() != picture.Bounds().Dy() {
		t.Errorf("decoded a %T, error %v", picture, err)
	}
}

func TestEachStateHasItsOwnMark(t *testing.T) {
	seen := map[string]bool{}
	for _, state := range agent.States() {
		if silhouette(t, string(state), Mark(state)); seen[string(Mark(state))] {
			t.Errorf("%s shares its mark", state)
		}
		seen[string(Mark(state))] = true
	}
}
