-- "front" gives the tty that has the keyboard. "show" takes a tty or an id, and brings that terminal forward.
-- "titles" gives a line for each terminal: its tty, a space and its title. Up to 1.3.1 it has no tty, and its id stands there.
on run argv
	set verb to item 1 of argv
	set wanted to item -1 of argv
	set listing to ""
	tell application id "com.mitchellh.ghostty"
		if verb is "front" then return tty of focused terminal of selected tab of front window
		-- The list is fetched, so that its entries go by id and outlast a change of order.
		repeat with aWindow in (get windows)
			repeat with aTerminal in terminals of aWindow
				set itsID to id of aTerminal
				set itsKey to itsID
				try
					if (tty of aTerminal) starts with "/" then set itsKey to tty of aTerminal
				end try
				if verb is "titles" then
					set listing to listing & itsKey & " " & (name of aTerminal) & linefeed
				else if itsKey is wanted then
					activate window aWindow
					focus (terminal id itsID)
					return "shown"
				end if
			end repeat
		end repeat
	end tell
	return listing
end run
