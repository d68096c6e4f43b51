package agent

// Ask names one approval for good, so that a button made for it can answer no other.
type Ask struct {
	Agent  ID
	WaitID string
	Call   Call
}

// Ask returns the approval that the agent waits for, if perch could answer it.
func (a Agent) Ask() (Ask, bool) {
	if a.State != Waiting || a.Need != NeedApproval || !a.AcceptsInput || a.Local.Call.ID == "" {
		return Ask{}, false
	}
	return Ask{Agent: a.ID, WaitID: a.WaitID, Call: a.Local.Call}, true
}
