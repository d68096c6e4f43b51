-- Opens a window on a command line.
on run argv
	set commandLine to item 1 of argv
	tell application id "com.mitchellh.ghostty"
		set recipe to new surface configuration
		set command of recipe to commandLine
		new window with configuration recipe
		activate
	end tell
	return ""
end run
