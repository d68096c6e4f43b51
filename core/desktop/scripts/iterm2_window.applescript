-- Opens a window on a command line.
on run argv
	set commandLine to item 1 of argv
	tell application id "com.googlecode.iterm2"
		create window with default profile command commandLine
		activate
	end tell
	return ""
end run
