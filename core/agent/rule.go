package agent

// AllowRule lets an agent program run one command unasked. perch only suggests it. Its JSON is a contract.
type AllowRule struct {
	// Text is in the program's own syntax, and goes in File.
	Text string `json:"text"`
	File string `json:"file"`
	// Note says what else the rule does, if anything.
	Note string `json:"note,omitempty"`
	// Start is set when it allows all that begins with these words, which may be fewer than the command has.
	Start string `json:"-"`
}
