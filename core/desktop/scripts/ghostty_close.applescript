-- Closes each terminal whose name holds the text.
on run argv
	set wanted to item 1 of argv
	tell application id "com.mitchellh.ghostty"
		repeat with aTerminal in (get terminals)
			if name of aTerminal contains wanted then close aTerminal
		end repeat
	end tell
	return ""
end run
