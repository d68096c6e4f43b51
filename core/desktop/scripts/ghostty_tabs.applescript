-- "front" gives the tty that has the keyboard. "show" takes a tty or an id, and brings that terminal forward.
-- "titles" gives a line for each terminal: its id, a space and its title. Up to 1.3.1, a terminal has no tty.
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
				if verb is "titles" then
					set listing to listing & itsID & " " & (name of aTerminal) & linefeed
				else
					set itsDevice to ""
					try
						set itsDevice to tty of aTerminal
					end try
					if itsID is wanted or itsDevice is wanted then
						activate window aWindow
						focus (terminal id itsID)
						return "shown"
					end if
				end if
			end repeat
		end repeat
	end tell
	return listing
end run
