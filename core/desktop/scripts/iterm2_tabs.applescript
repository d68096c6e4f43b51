-- "front" gives the tty that has the keyboard. "show" TTY brings that session forward.
-- "titles" gives a line for each: its tty, a space and the title that its program has set.
on run argv
	set verb to item 1 of argv
	set wanted to item -1 of argv
	set listing to ""
	tell application id "com.googlecode.iterm2"
		if verb is "front" then return tty of current session of current window
		-- The list is fetched, so that its entries go by id and outlast a change of order.
		repeat with aWindow in (get windows)
			repeat with aTab in tabs of aWindow
				repeat with aSession in sessions of aTab
					if verb is "titles" then
						-- A session's name is formatted by its profile, and this is not.
						tell aSession to set itsTitle to (variable named "session.terminalWindowName")
						if itsTitle is not missing value then set listing to listing & (tty of aSession) & " " & itsTitle & linefeed
					else if tty of aSession is wanted then
						select aSession
						select aTab
						set miniaturized of aWindow to false
						select aWindow
						activate
						return "shown"
					end if
				end repeat
			end repeat
		end repeat
	end tell
	return listing
end run
