package rig

import (
	"flag"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// storiesVar switches the stories on: "main", "all" or "maclike". They need installed programs, which a plain `go test ./...` must not.
const storiesVar = optionPrefix + "STORIES"

// MainStories names what a plain tests/run runs: each main feature once.
// They use nothing from conda-forge, which that run does not install.
func MainStories() []string {
	return []string{
		// Each agent program, through all that perch does with one.
		"TestAbilities",
		// The list.
		"TestTheListIsClaudeCodesOwn",
		"TestATurnGoesFromApprovalThroughWorkToDone",
		"TestASessionAtTheTrustDialogNeedsYou",
		"TestABackgroundJobThroughItsTurns",
		// The tray and its alerts.
		"TestTheMenuSortsAgentsAndAClickOpensOne",
		"TestAnApprovalAlertsAClickLandsInItsPaneAndAnsweringWithdraws",
		// Commands and settings.
		"TestCommandsWithNoAgents",
		"TestAScriptFollowsAnAgentThroughATurn",
		"TestTheJSONKeepsItsFields",
		"TestSettingsApplyOnEachKindOfSave",
		"TestDoctorSaysWhatIsThereAndIsSafeToPaste",
		"TestACrashOrAQuitCostsNothing",
		// Jumping and answering.
		"TestAPaneComesUpThroughEveryLayer",
		"TestAnApprovalLandsOnItsOwnPromptOnly",
		// Another machine.
		"TestARemoteByCommandWithNoPerchRunning",
		// Launching, and MCP.
		"TestConfirmAcceptsTheTrustDialogAndNothingElse",
		"TestAnAssistantRunsAnAgentOverMCP",
		// The built-in multiplexer.
		"TestAHostedAgentIsListedOpenedPeekedAndAnsweredAndOutlivesTheTray",
		// The sandbox itself.
		"TestAWorldHoldsNothingOfTheMachine",
	}
}

// skipUnlessWanted leaves a story out unless -run names it or the switch takes it in.
func skipUnlessWanted(t *testing.T) {
	t.Helper()
	story, _, _ := strings.Cut(t.Name(), "/")
	switch stories := os.Getenv(storiesVar); {
	case !slices.Contains([]string{"", "main", "all", "maclike"}, stories):
		t.Fatalf("%s is %q: want main, all or maclike", storiesVar, stories)
	case runtime.GOOS != "linux":
		t.Skip("whole-program stories need Linux")
	case testing.Short():
		t.Skip("-short leaves out the whole-program stories")
	case flag.Lookup("test.run").Value.String() != "":
	case stories == "all":
	case stories == "main" && slices.Contains(MainStories(), story):
	case macLike() && slices.Contains(MacLikeStories(), story):
	default:
		t.Skipf("a whole-program story: run it with tests/run --all, or name it with -run, or set %s=all", storiesVar)
	}
}
