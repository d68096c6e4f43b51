package harness

// Resumer is a Starter that can continue a conversation in a new process.
type Resumer interface {
	Resume(c Conversation) Resumption
}

// Conversation is one to continue. Name is set only if the person chose it.
type Conversation struct {
	ID, Name string
	// Dir is the folder that it works in, and Home the config folder that holds it.
	Dir, Home string
}

// Resumption is how a conversation continues.
type Resumption struct {
	Args []string
	// Variable, set to Value, makes the program use the conversation's config folder.
	Variable, Value string
	// Missing is set when the program's files show that it has no such conversation.
	Missing bool
	// Replaces names the launch flags that Args stands in for.
	Replaces []string
	// Access names the variables by which a session may reach its model.
	Access []string
}
