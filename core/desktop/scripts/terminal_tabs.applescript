-- "front" gives the tty that has the keyboard. "show" TTY brings that tab forward.
-- "titles" gives a line for each: its tty, a space and the title that its program has set.
on run argv
	set verb to item 1 of argv
	set wanted to item -1 of argv
	set listing to ""
	tell application id "com.apple.Terminal"
		if verb is "front" then return tty of selected tab of front window
		-- The list is fetched, so that its entries go by id and outlast a change of order.
		repeat with aWindow in (get windows)
			-- A window of settings has no tabs.
			set itsTabs to {}
			try
				set itsTabs to tabs of aWindow
			end try
			repeat with aTab in itsTabs
				if verb is "titles" then
					set listing to listing & (tty of aTab) & " " & (custom title of aTab) & linefeed
				else if tty of aTab is wanted then
					set miniaturized of aWindow to false
					set selected of aTab to true
					set index of aWindow to 1
					activate
					return "shown"
				end if
			end repeat
		end repeat
	end tell
	return listing
end run
