// Package away tells the stories of people with no tray in sight: status bars, and the on_event command.
package away

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

const markupName = "<b>&#[fg=red]#(id)#{pid}%H"

func TestWaybarAndTmuxShowAWaitAndAClickGoesToIt(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api := w.Claude("api", "--name", markupName)
		w.Daemon()

		w.Sway()
		w.SessionBus()
		w.WriteFile(rig.Home+"/.config/waybar/config", `{"modules-left": ["custom/perch"],
			"custom/perch": {"exec": "perch bar --format waybar", "return-type": "json", "on-click": "perch next"}}`)
		w.WriteFile(rig.Home+"/.config/waybar/style.css", "#custom-perch.waiting { background: #fe0102; }")
		waybar := w.Start(rig.Command("waybar"))
		showsWait := func() bool {
			return bytes.Contains([]byte(w.Must("grim", "-t", "ppm", "-g", "0,0 300x30", "-")), bytes.Repeat([]byte{0xfe, 1, 2}, 100))
		}

		tmux := w.Tmux()
		tmux.NewSession("elsewhere")
		tmux.Run("set", "-g", "status-right", "#(perch bar --format tmux)", ";", "set", "-g", "status-right-length", "80",
			";", "set", "-g", "status-interval", "1", ";", "set", "-g", "mouse", "on",
			";", "bind", "-n", "MouseDown1StatusRight", "run-shell", "-b", "perch next >/dev/null")
		client := tmux.Attach("elsewhere")

		api.Say("do:bash touch notes.txt")
		w.AwaitScreen(client, markupName+" (")
		w.Eventually("Waybar shows the wait", showsWait)
		w.Must("grim", "-g", "0,0 500x40", w.Artifact("waybar.png"))
		if said := waybar.Stderr(); strings.Contains(said, "markup") {
			t.Errorf("Waybar says: %s", said)
		}

		lines := strings.Split(strings.TrimRight(client.Screen(), "\n"), "\n")
		column := strings.Index(lines[len(lines)-1], "needs you")
		client.Type(mouseClick(column, len(lines)))
		w.AwaitScreen(client, "touch notes.txt")

		api.Answer("1")
		w.Eventually("Waybar drops the wait", func() bool { return !showsWait() })
	})
}

func mouseClick(column, row int) string {
	return fmt.Sprintf("\x1b[<0;%[1]d;%[2]dM\x1b[<0;%[1]d;%[2]dm", column, row)
}

func TestTheOnEventCommandHearsOfEachCallAndItsFailureIsAProblem(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		const settings, heard = rig.Home + "/.config/perch/config.toml", rig.Home + "/heard"
		w.WriteFile(settings, `on_event = ["sh", "-c", "cat >> ~/heard"]`)
		w.Daemon()
		list := w.Watch()
		api := w.Claude("api")
		hears := func(count int, state agent.State, message string) {
			t.Helper()
			var lines []string
			w.Eventually("an event about "+message, func() bool {
				content, _ := os.ReadFile(heard)
				lines = strings.Split(string(content), "\n")
				return len(lines) > count
			})
			var event struct {
				Event   agent.State
				Message string
				Agent   agent.Agent
			}
			w.Check(json.Unmarshal([]byte(lines[count-1]), &event))
			if event.Event != state || !strings.Contains(event.Message, message) || event.Agent.PID != api.PID || len(lines) != count+1 {
				t.Fatalf("heard %q", lines)
			}
		}

		api.Say("do:bash touch notes.txt")
		hears(1, agent.Waiting, "Needs approval")
		api.Answer("1")
		hears(2, agent.Done, "Finished")
		api.Say("do:err 400")
		hears(3, agent.Failed, "API Error: 400")

		w.WriteFile(settings, "on_event = ['sh', '-c', 'echo no network >&2; exit 1']\non_event_after_minutes = 0.02")
		api.Say("do:ask")
		w.Eventually("the failure shows as a problem", func() bool {
			return slices.Contains(list.Now().Problems, agent.Problem{Source: "on_event", Message: "sh: no network"})
		})
		api.Answer("1")
		list.Await(rig.PID(api.PID), rig.State(agent.Done))
	})
}
