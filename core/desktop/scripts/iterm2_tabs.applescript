-- "front" gives the tty that has the keyboard. "show" TTY brings that session forward.
-- "titles" gives a line for each: its tty, a space and the title that its program has set.
-- A pane of `tmux -CC` has no tty, and goes by its id, such as %3.
on run argv
	set verb to item 1 of argv
	set wanted to item -1 of argv
	set listing to ""
	tell application id "com.googlecode.iterm2"
		if verb is "front" then
			set itsPane to my paneOf(current session of current window)
			if itsPane is "" then return tty of current session of current window
			if my isOnlyOne(itsPane) then return itsPane
			return ""
		end if
		set byPane to wanted starts with "%"
		if byPane and not (my isOnlyOne(wanted)) then return ""
		-- The list is fetched, so that its entries go by id and outlast a change of order.
		repeat with aWindow in (get windows)
			repeat with aTab in tabs of aWindow
				repeat with aSession in sessions of aTab
					if verb is "titles" then
						-- A session's name is formatted by its profile, and this is not.
						tell aSession to set itsTitle to (variable named "session.terminalWindowName")
						if itsTitle is not missing value then set listing to listing & (tty of aSession) & " " & itsTitle & linefeed
					else if (byPane and my paneOf(aSession) is wanted) or (not byPane and tty of aSession is wanted) then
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

on paneOf(aSession)
	tell application id "com.googlecode.iterm2"
		try
			tell aSession to set itsPane to (variable named "tmuxWindowPane")
			if itsPane is not missing value and (itsPane as text) is not "" then return "%" & itsPane
		end try
	end tell
	return ""
end paneOf

-- Two tmux servers can have the same id, and nothing tells their panes apart.
on isOnlyOne(paneID)
	set matches to 0
	tell application id "com.googlecode.iterm2"
		repeat with aWindow in (get windows)
			repeat with aTab in tabs of aWindow
				repeat with aSession in sessions of aTab
					if my paneOf(aSession) is paneID then set matches to matches + 1
				end repeat
			end repeat
		end repeat
	end tell
	return matches is 1
end isOnlyOne
