package agent

// AllowRule lets an agent program run one command unasked. perch only suggests it. Its JSON is a contract.
type AllowRule struct {
	// Text is in the program's own syntax, and goes in File.
	Text string `json:"text"`
	File string `json:"file"`
	// Note says what else the rule does, if anything.
	Note string `json:"note,omitempty"`
}
